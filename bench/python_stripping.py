"""Takes the assertions out of a Python test file, without the product's own analysis."""

import ast
from collections.abc import Iterator

_RAISES = ("raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp")
_NOT_ENTERED = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Their further arguments would give the developer's expectation away.
_JUDGING = ("isinstance", "issubclass", "approx", "isclose")


def stripped(source: bytes, *, keep_calls: bool) -> bytes:
    tree = _Stripper(keep_calls).visit(ast.parse(source))
    return f"{ast.unparse(ast.fix_missing_locations(tree))}\n".encode()


def count_assertions(source: bytes) -> int:
    return sum(isinstance(node, ast.Assert) or _is_check(node) for node in ast.walk(ast.parse(source)))


class _Stripper(ast.NodeTransformer):
    def __init__(self, keep_calls: bool) -> None:
        self._keep_calls = keep_calls
        self._caught: set[str] = set()
        """The names of the exceptions that the function expected, which exist no longer."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef):
            self._caught = set()
        blocks = [name for name in ("body", "finalbody") if getattr(node, name, None)]
        super().generic_visit(node)
        for name in blocks:
            setattr(node, name, getattr(node, name) or [ast.Pass()])
        return node

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        return self._kept(node.test)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        call = node.value
        if not (isinstance(call, ast.Call) and _is_check(call)):
            return [] if self._is_lost(node) else node
        if _name(call) in _RAISES:
            function, *arguments = call.args[1 + ("Regex" in _name(call)) :]
            made = (
                function.body
                if isinstance(function, ast.Lambda)
                else ast.Call(function, arguments, call.keywords)
            )
            return self._throwing([ast.Expr(made)])
        own = isinstance(call.func, ast.Attribute) and ast.unparse(call.func.value) == "self"
        return self._kept(_actual(call.args[:2])) if own and call.args else []

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        if self._is_lost(node):
            self._caught |= {
                name.id for each in node.targets for name in ast.walk(each) if isinstance(name, ast.Name)
            }
            return []
        return self.generic_visit(node)

    def visit_With(self, node: ast.With) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        checks = [item for item in node.items if _is_check(item.context_expr)]
        self._caught |= {ast.unparse(item.optional_vars) for item in checks if item.optional_vars}
        node.items = [item for item in node.items if item not in checks]
        if any(_name(item.context_expr) in _RAISES for item in checks):
            node.body = self._throwing(node.body) or [ast.Pass()]
        return node if node.items else node.body

    def _kept(self, checked: ast.expr) -> list[ast.stmt]:
        calls = _calls(checked) if self._keep_calls else ()
        return [ast.Expr(call) for call in calls if not self._is_lost(call)]

    def _throwing(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """Only a call can take an assertion again, so any other statement that throws is left out."""
        last = body[-1]
        made = last.value if isinstance(last, ast.Expr | ast.Assign) else None
        return [*body[:-1], *([ast.Expr(made)] if self._keep_calls and isinstance(made, ast.Call) else [])]

    def _is_lost(self, node: ast.AST) -> bool:
        names = (
            part for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)
        )
        return any(name.id in self._caught for name in names)


def _calls(node: ast.AST) -> Iterator[ast.expr]:
    """The outermost calls on the side that is checked."""
    if isinstance(node, ast.Compare) and not any(isinstance(op, ast.In | ast.NotIn) for op in node.ops):
        yield from _calls(_actual([node.left, *node.comparators]))
    elif isinstance(node, ast.Call) and _name(node) in _JUDGING:
        yield from _calls(node.args[0])
    elif isinstance(node, ast.Call | ast.Await | ast.Yield):
        yield node
    elif not isinstance(node, _NOT_ENTERED):
        for part in ast.iter_child_nodes(node):
            yield from _calls(part)


def _actual(sides: list[ast.expr]) -> ast.expr:
    """The first side that is neither written out nor named as expected."""
    written = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set
    computed = (
        side for side in sides if not isinstance(side, written) and not ast.unparse(side).startswith("exp")
    )
    return next(computed, sides[0])


def _is_check(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute | ast.Name):
        return False
    # A `raises` that is imported by name may be the project's own predicate, inside an `assert`.
    predicate = isinstance(node.func, ast.Name) and len(node.args) > 1
    name = _name(node)
    return name.startswith("assert") or name in ("fail", "warns") or (name == "raises" and not predicate)


def _name(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
