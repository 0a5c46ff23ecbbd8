"""Follows a value back through variables, fixtures and the project's functions to an unstable source."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from assertls_engine.python import taints
from assertls_engine.python.bindings import Role
from assertls_engine.python.index import Global, Library
from assertls_engine.python.inference import definitions, infer
from assertls_engine.python.meanings import Routine, class_of, type_name
from assertls_engine.python.origins import results, supplied
from assertls_engine.python.outline import Class, Function
from assertls_engine.python.scope import Scope, Variable
from assertls_engine.python.syntax import dotted, is_literal, last_name
from assertls_engine.python.taints import Taint

_STEPS = 400
_LEVELS = 40
_SETS = ("builtins.set", "builtins.frozenset")
_SEQUENCES = ("builtins.str", "builtins.bytes", "builtins.list", "builtins.tuple")
_GROWING = ("append", "extend", "insert", "add", "update")
_CONSTRUCTORS = ("__init__", "__post_init__")

# The keys and attributes that will be taken from a value, first to last.
Path = tuple[object, ...]


@dataclass(frozen=True)
class Place:
    """A scope, and what the call that led into its function passed."""

    scope: Scope
    given: Mapping[str, tuple["Place", ast.expr]] = field(default_factory=dict)

    def within(self, scope: Scope) -> "Place":
        return Place(scope, self.given if scope.function is self.scope.function else {})


class Flow:
    """Errs towards stable, since the probe and the second run have their say too."""

    def __init__(self, controlled: Callable[[Taint, str], bool], called: frozenset[str]) -> None:
        """Takes what says if the test has fixed a named source, and the names that the test uses."""
        self._controlled = controlled
        self._called = called
        self._steps = 0
        self._open: list[tuple[ast.expr | None, int]] = []

    def of(self, place: Place, node: ast.expr | None, path: Path = ()) -> Taint | None:
        self._steps += 1
        # One function may be entered twice with different arguments, as in a chain of calls.
        visit = (node, id(place.given) if place.given else 0)
        if node is None or self._steps > _STEPS or len(self._open) > _LEVELS or visit in self._open:
            return None
        self._open.append(visit)
        taint = self._expression(place, node, path)
        self._open.pop()
        return taint

    def _any(self, place: Place, nodes: Iterable[ast.expr | None], path: Path = ()) -> Taint | None:
        return _first(self.of(place, node, path) for node in nodes)

    def _expression(self, place: Place, node: ast.expr, path: Path) -> Taint | None:
        match node:
            case ast.Name():
                return self._name(place, node, path)
            case ast.Attribute():
                return self._attribute(place, node, path)
            case ast.Call():
                return self._call(place, node, path)
            case ast.Subscript(value, index):
                if infer(place.scope, value) == Library("os.environ"):
                    return self._source("os.environ", [index])
                key = (index.value, *path) if isinstance(index, ast.Constant) else ()
                taint = self.of(place, value, key) or self.of(place, index)
                return None if taint in taints.PATHS and not key else taint
            case ast.Dict(keys, values):
                entries = zip(keys, values, strict=True)
                held = (value for key, value in entries if not path or getattr(key, "value", None) == path[0])
                return self._any(place, held, path[1:])
            case ast.Set(items):
                return taints.through("set", self._any(place, items, path[1:]))
            case ast.Tuple(items) | ast.List(items):
                picked = path and isinstance(path[0], int)
                return self._any(
                    place, (x for at, x in enumerate(items) if not picked or at == path[0]), path[1:]
                )
            case ast.Starred(value):
                return self.of(place, value, path) or self._order(place, value)
            case ast.Await(value) | ast.NamedExpr(_, value) | ast.Yield(value):
                return self.of(place, value, path)
        return self._operation(place, node, path)

    def _operation(self, place: Place, node: ast.expr, path: Path) -> Taint | None:
        match node:
            case ast.BoolOp(_, [first, *_]) | ast.IfExp(first) if passed := _passed(place, first):
                return self.of(*passed, path)
            case ast.BoolOp(_, values):
                return self._any(place, values, path)
            case ast.IfExp(condition, first, second):
                return self._any(place, (first, second), path) or self._condition(place, condition)
            case ast.Compare(left, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn(), *_]):
                return None
            case ast.Compare(left, _, others):
                # Two readings of one source, such as a deadline and the time, usually compare alike.
                operands = [left, *others]
                taint = self._any(place, operands) if any(map(is_literal, operands)) else None
                return None if taint in taints.PATHS else taint
            case ast.BinOp(left, _, right):
                return taints.through("join", self._any(place, (left, right)))
            case ast.UnaryOp(_, value):
                return self.of(place, value)
            case ast.JoinedStr(parts):
                return taints.through("join", self._any(place, parts))
            case ast.FormattedValue(value):
                return self.of(place, value) or self._order(place, value)
            case ast.ListComp(element, [loop, *_]) | ast.GeneratorExp(element, [loop, *_]):
                return self.of(place, element, path[1:]) or self._looped(place, [loop.iter])
            case ast.SetComp(element) | ast.DictComp(_, element):
                return self.of(place, element, path[1:])
        return None

    def _order(self, place: Place, node: ast.expr) -> Taint | None:
        """Whether a loop over `node` goes through a set, or through an object that hands one out."""
        while isinstance(node, ast.Name) and node.id in place.given:
            place, node = place.given[node.id]
        match node:
            case ast.BinOp(left, _, right) if "keys" in (last_name(left), last_name(right)):
                return Taint.ORDER
            case ast.DictComp(generators=[loop, *_]):
                return self._looped(place, [loop.iter])
        meaning = infer(place.scope, node)
        iterator = place.scope.index.member(owner := class_of(meaning), "__iter__")
        if isinstance(iterator, Function):
            taint = self._result(place, Routine(iterator, owner), ast.Attribute(node, iterator.name), ())
            return taint if taint is Taint.ORDER else None
        return Taint.ORDER if type_name(meaning) in _SETS else None

    def _looped(self, place: Place, loops: Iterable[ast.expr]) -> Taint | None:
        """Whether any of `loops` takes its order from a set, directly or not."""
        ordered = (self._order(place, loop) or self.of(place, loop) for loop in loops)
        return Taint.ORDER if Taint.ORDER in ordered else None

    def _condition(self, place: Place, condition: ast.expr) -> Taint | None:
        """A switch in the environment is nearly always off, so only the clock and chance count."""
        taint = self.of(place, condition)
        return taint if taint in (Taint.CLOCK, Taint.RANDOM) and isinstance(condition, ast.Compare) else None

    def _name(self, place: Place, node: ast.expr, path: Path) -> Taint | None:
        variables = definitions(place.scope, node)
        if not variables and isinstance(known := infer(place.scope, node), Library):
            return self._source(known.name, None)
        taint = _first(self._variable(place, variable, path) for variable in variables)
        for scope, call in _method_calls(place.scope, dotted(node)):
            if last_name(call) == "sort" and taint is Taint.ORDER:
                taint = None
            elif last_name(call) in _GROWING:
                inside = place.within(scope)
                in_order = last_name(call) == "append" and self._looped(inside, _loops(scope))
                taint = taint or self._any(inside, call.args, path[1:]) or in_order or None
            elif last_name(call) == "shuffle" and isinstance(callee := infer(scope, call.func), Library):
                taint = taint or self._source(callee.name, [])
        return taint

    def _variable(self, place: Place, variable: Variable, path: Path) -> Taint | None:
        binding, inside = variable.binding, place.within(variable.scope)
        if binding.role is Role.PARAMETER:
            if binding.name in inside.given:
                return self.of(*inside.given[binding.name], path)
            if binding.name in taints.TEMPORARY_FIXTURES:
                return Taint.TEMPORARY
            origins = [(variable.scope, binding.value)] if binding.value else supplied(variable)
            return _first(self.of(Place(scope), node, path) for scope, node in origins)
        if binding.name in inside.given and len(variable.scope.blocks) > 1:
            # As in `if now is None: now = ...`, which an argument forestalls.
            return self.of(*inside.given[binding.name], path)
        if binding.role is Role.ELEMENT:
            taint = self.of(inside, binding.value, (None, *binding.unpacked, *path))
            return None if taint is Taint.ORDER else taint
        grown = isinstance(variable.statement.node, ast.AugAssign) and self._looped(
            inside, _loops(inside.scope)
        )
        if grown and type_name(infer(variable.scope, ast.Name(binding.name))) in _SEQUENCES:
            return Taint.ORDER
        if binding.role in (Role.VALUE, Role.CONTEXT):
            return self.of(inside, binding.value, (*binding.unpacked, *path))
        return None

    def _attribute(self, place: Place, node: ast.Attribute, path: Path) -> Taint | None:
        if place.scope.lookup(dotted(node)):
            return self._name(place, node, path)
        base = infer(place.scope, node.value)
        owner = class_of(base)
        if owner is None:
            if isinstance(base, Library):
                return self._source(f"{base.name}.{node.attr}", None)
            if variables := definitions(place.scope, node):
                return _first(self._variable(place, variable, path) for variable in variables)
            return taints.through(node.attr, self.of(place, node.value, (node.attr, *path)))
        member = place.scope.index.member(owner, node.attr)
        if isinstance(member, Function):
            return self._result(place, Routine(member, owner), node, path) if member.is_property else None
        # The constructor's assignments are read where the call is found, with its arguments.
        assigned = place.scope.attributes(owner, node.attr)
        later = (variable for variable in assigned if self._has_run(variable.scope.function))
        return _first(self._variable(place, variable, path) for variable in later) or self.of(
            place, node.value, (node.attr, *path)
        )

    def _has_run(self, function: Function | None) -> bool:
        return function is not None and function.name in self._called and function.name not in _CONSTRUCTORS

    def _call(self, place: Place, call: ast.Call, path: Path) -> Taint | None:
        callee = infer(place.scope, call.func)
        if isinstance(callee, Routine):
            return self._result(place, callee, call, path)
        if isinstance(callee, Class):
            return self._field(place, callee, call, path) if path and isinstance(path[0], str) else None
        name = callee.name if isinstance(callee, Library) else ""
        operation = last_name(call)
        if taint := self._source(name, [*call.args, *(keyword.value for keyword in call.keywords)]):
            return taint
        if name.startswith("os.environ."):
            return None
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if operation == "get" and call.args and isinstance(call.args[0], ast.Constant):
            return self.of(place, receiver, (call.args[0].value, *path))
        keywords = [
            each.value for each in call.keywords if name != "builtins.dict" or path[:1] in ((), (each.arg,))
        ]
        inputs = [*call.args, *keywords] if taints.computes(name) else []
        # A copy, or a round trip through JSON, keeps each value under its key.
        kept = path if name.startswith(("copy.", "json.")) else ()
        taint = (None if operation == "keys" else self.of(place, receiver)) or self._any(place, inputs, kept)
        if operation in taints.SEQUENCING or operation == "pop":
            walked = [receiver] if operation == "pop" else inputs
            taint = taint or _first(self._order(place, each) for each in walked if each)
        return taints.through(operation, taint)

    def _result(
        self, place: Place, routine: Routine, use: ast.Call | ast.Attribute, path: Path
    ) -> Taint | None:
        inside = _entered(place, routine, use)
        for scope, value in results(inside.scope):
            here = inside.within(scope)
            conditions = (each.node.test for each in scope.headers if isinstance(each.node, ast.If))
            if taint := self.of(here, value, path) or _first(self._condition(here, x) for x in conditions):
                return taint
        for at, node in routine.function.code.yields:
            scope = inside.scope.at(at)
            handed = [node.value] if isinstance(node, ast.YieldFrom) else []
            if taint := self._looped(inside.within(scope), [*handed, *_loops(scope)]):
                return taint
        return None

    def _field(self, place: Place, owner: Class, call: ast.Call, path: Path) -> Taint | None:
        """What the constructor puts into the attribute that `path` starts with."""
        name, rest = str(path[0]), path[1:]
        for variable in place.scope.attributes(owner, name):
            function = variable.scope.function
            if function is not None and function.name in _CONSTRUCTORS:
                inside = _entered(place, Routine(function, owner), call)
                if taint := self._variable(inside, variable, rest):
                    return taint
        declared = place.scope.index.member(owner, name)
        if not isinstance(declared, Global):
            return None
        passed = dict(zip(owner.bound, call.args, strict=False)) | {
            each.arg: each.value for each in call.keywords
        }
        if name in passed:
            return self.of(place, passed[name], rest)
        return self.of(
            Place(Scope(place.scope.index, declared.module)), _default(declared.binding.value), rest
        )

    def _source(self, name: str, arguments: list[ast.expr] | None) -> Taint | None:
        """`arguments` is None where the name is read and not called."""
        taint = taints.source(name, len(arguments or ()))
        if taint is None or (arguments is None and not name.startswith(("os.environ", "sys."))):
            return None
        key = getattr(arguments[0], "value", None) if arguments and "env" in name else None
        return None if self._controlled(taint, key if isinstance(key, str) else name) else taint


def _first(found: Iterable[Taint | None]) -> Taint | None:
    return next(filter(None, found), None)


def _passed(place: Place, condition: ast.expr) -> tuple[Place, ast.expr] | None:
    """The argument behind `now or ...` and `... if now is None else ...`."""
    if isinstance(condition, ast.Compare) and isinstance(condition.ops[0], ast.Is | ast.IsNot):
        condition = condition.left
    return place.given.get(dotted(condition))


def _entered(place: Place, routine: Routine, use: ast.Call | ast.Attribute) -> Place:
    function = routine.function
    names = function.code.parameters[bool(function.receiver) :]
    arguments: dict[str | None, ast.expr] = {}
    if isinstance(use, ast.Call):
        arguments = dict(zip(names, use.args, strict=False)) | {each.arg: each.value for each in use.keywords}
    member = use.func if isinstance(use, ast.Call) else use
    if function.receiver and isinstance(member, ast.Attribute) and function.name not in _CONSTRUCTORS:
        arguments[function.receiver] = member.value
    given = {
        name: (place, node)
        for name, node in arguments.items()
        if name and getattr(node, "value", 0) is not None
    }
    return Place(place.scope.inside(function, routine.receiver), given)


def _default(value: ast.expr | None) -> ast.expr | None:
    """What a dataclass, attrs or pydantic field holds when the constructor is not given it."""
    for keyword in value.keywords if isinstance(value, ast.Call) else ():
        if keyword.arg in ("default_factory", "factory"):
            factory = keyword.value
            return factory.body if isinstance(factory, ast.Lambda) else ast.Call(factory, [], [])
    return value


def _loops(scope: Scope) -> Iterator[ast.expr]:
    return (each.node.iter for each in scope.headers if isinstance(each.node, ast.For))


def _method_calls(scope: Scope, name: str) -> Iterator[tuple[Scope, ast.Call]]:
    """The earlier statements of the form `name.method(...)` or `module.function(name)`."""
    statements = scope.function.code.statements[: scope.position] if scope.function else ()
    for at, statement in enumerate(statements):
        match statement.node if name in statement.text else None:
            case ast.Expr(ast.Call(ast.Attribute(value)) as call) if dotted(value) == name:
                yield scope.at(at), call
            case ast.Expr(ast.Call(args=[first]) as call) if (
                dotted(first) == name and last_name(call) == "shuffle"
            ):
                yield scope.at(at), call
