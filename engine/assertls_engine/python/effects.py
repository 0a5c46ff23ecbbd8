"""What running a call reads and changes, as far as its source shows."""

import ast
from dataclasses import dataclass, field, replace
from functools import lru_cache

from assertls_engine.python import library
from assertls_engine.python.bindings import Role
from assertls_engine.python.code import Code
from assertls_engine.python.index import Library
from assertls_engine.python.inference import infer
from assertls_engine.python.kinds import SIZED, value_type
from assertls_engine.python.meanings import Meaning, Routine, class_of, type_name
from assertls_engine.python.outline import Class, Function
from assertls_engine.python.scope import Scope
from assertls_engine.python.syntax import dotted, last_name, steps
from assertls_engine.targets import Kind

ELSEWHERE = "*"
"""Stands for state that belongs to no argument, such as a global."""

_MUTATORS = frozenset(
    {
        *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "sort", "reverse"),
        *("remove", "discard", "pop", "popleft", "popitem", "clear", "put", "put_nowait", "send"),
        *("read", "readline", "readlines", "write", "writelines", "seek", "close"),
    }
)
_LOG_METHODS = frozenset({"debug", "info", "warning", "error", "exception", "critical"})
_PRINTERS = ("builtins.print", "click.echo", "click.secho", "sys.stdout.write", "sys.stderr.write")
_ADAPTERS = ("iter", "map", "filter", "zip", "enumerate")
_MAX_DEPTH = 3
_MAX_FUNCTIONS = 20


@dataclass
class Effects:
    writes: set[str] = field(default_factory=set)
    """Dotted paths that start at a parameter, such as `self.items`, or `ELSEWHERE`."""
    reads: set[str] = field(default_factory=set)
    """The receiver's attributes."""
    opaque: bool = False
    """It calls something whose effects are not known."""
    prints: bool = False
    logs: bool = False

    @property
    def harmless(self) -> bool:
        return not (self.writes or self.opaque or self.prints)

    def absorb(self, other: "Effects") -> None:
        self.writes |= other.writes
        self.reads |= other.reads
        self.opaque |= other.opaque
        self.prints |= other.prints
        self.logs |= other.logs


class Tracer:
    """Follows calls into the project, and remembers each function for the length of a request."""

    def __init__(self) -> None:
        self._known: dict[Routine, Effects] = {}

    def of_routine(self, scope: Scope, routine: Routine) -> Effects:
        return _Trace(self._known).routine(scope, routine, 0)

    def of_call(self, scope: Scope, call: ast.Call) -> Effects:
        """Its writes are paths that start at the names of `scope`."""
        return _Trace(self._known).call(scope, call, 0)

    def is_pure(self, scope: Scope, node: ast.AST) -> bool:
        """Whether evaluating `node` certainly leaves everything as it was."""
        return all(self._is_pure_step(scope, part) for part in ast.walk(node))

    def _is_pure_step(self, scope: Scope, node: ast.AST) -> bool:
        match node:
            case ast.Await() | ast.Yield() | ast.YieldFrom() | ast.NamedExpr():
                return False
            case ast.Call():
                return self.of_call(scope, node).harmless and not _consumes(scope, node)
            case ast.comprehension(iter=source) | ast.Starred(source):
                return _is_repeatable(scope, source)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
                return value_type(scope, infer(scope, container)).kind is not Kind.ITERATOR
            case ast.Subscript(container):
                return type_name(infer(scope, container)) != "collections.defaultdict"
            case ast.Attribute(value, name) if getter := _property(
                scope, class_of(infer(scope, value)), name
            ):
                return not self.of_routine(scope, getter).writes
        return True


class _Trace:
    def __init__(self, known: dict[Routine, Effects]) -> None:
        self._known = known
        self._visited = 0

    def routine(self, scope: Scope, routine: Routine, depth: int) -> Effects:
        if routine in self._known:
            return self._known[routine]
        self._visited += 1
        code = routine.function.code
        if depth > _MAX_DEPTH or self._visited > _MAX_FUNCTIONS:
            return Effects(opaque=True)
        # A recursive call finds the entry in the making, and adds nothing to it.
        effects = self._known[routine] = Effects(opaque=code.is_async or len(code.nodes) < len(code.body))
        inside = scope.inside(routine.function, routine.receiver)
        for at, node in _steps_of(code):
            self._step(inside.at(at), node, effects, depth)
        return effects

    def call(self, scope: Scope, call: ast.Call, depth: int) -> Effects:
        callee = infer(scope, call.func)
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if isinstance(callee, Class):
            initializer = scope.index.member(callee, "__init__")
            if not isinstance(initializer, Function):
                return Effects()
            callee, receiver = Routine(initializer, callee), None
        if not isinstance(callee, Routine):
            return _foreign(call, callee, receiver)
        inner = self.routine(scope, callee, depth + 1)
        own = scope.function is not None and dotted(receiver) == scope.function.receiver
        writes = _passed(inner.writes, callee.function, call, receiver)
        return Effects(writes, set(inner.reads) if own else set(), inner.opaque, inner.prints, inner.logs)

    def _step(self, scope: Scope, node: ast.AST, effects: Effects, depth: int) -> None:
        found = Effects()
        match node:
            case ast.Global() | ast.Nonlocal():
                effects.writes.add(ELSEWHERE)
            case ast.Call():
                found = self.call(scope, node, depth)
                # Changing a container that the function made itself is no effect.
                if found.opaque and last_name(node) in _MUTATORS and found.writes:
                    found.opaque = any(_shared(scope, path) for path in found.writes)
            case ast.Attribute(ast.Name(), name, ast.Load()):
                effects.reads.add(name)
                if getter := _property(scope, scope.instance, name):
                    found = self.routine(scope, getter, depth + 1)
            case ast.Attribute() | ast.Subscript():
                found.writes.add(_path(node))
        writes = set(filter(None, (_shared(scope, path) for path in found.writes)))
        effects.absorb(replace(found, writes=writes))


@lru_cache(maxsize=4096)
def _steps_of(code: Code) -> tuple[tuple[int, ast.AST], ...]:
    """The calls, the stores into objects and the reads of the first parameter's attributes."""

    def telling(node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute | ast.Subscript):
            own = isinstance(node, ast.Attribute) and dotted(node.value) in code.parameters[:1]
            return own or not isinstance(node.ctx, ast.Load)
        return isinstance(node, ast.Call | ast.Global | ast.Nonlocal)

    nodes = ((at, code.statements[at].node) for at in code.body)
    usual = ((at, node) for at, node in nodes if node and not isinstance(node, ast.Raise))
    return tuple((at, part) for at, node in usual for part in ast.walk(node) if telling(part))


def _foreign(call: ast.Call, callee: Meaning, receiver: ast.expr | None) -> Effects:
    """A call into a library, or of something unknown, judged by its name."""
    name, method = callee.name if isinstance(callee, Library) else "", last_name(call)
    if name in _PRINTERS:
        return Effects(prints=True)
    if library.is_pure(name):
        return Effects()
    if receiver and method in _LOG_METHODS and "log" in ast.unparse(receiver).lower():
        return Effects(logs=True)
    if receiver and method in _MUTATORS:
        return Effects({_path(receiver)}, opaque=True)
    if name in ("builtins.next", "builtins.setattr", "builtins.delattr") and call.args:
        return Effects({_path(call.args[0])}, opaque=True)
    return Effects(
        opaque=not (receiver and not name and (library.is_pure_method(method) or _is_lookup(call)))
    )


def _is_lookup(call: ast.Call) -> bool:
    """`x.get("name")` reads a mapping; `x.get("/path")` is a request and `x.get()` takes from a queue."""
    match call:
        case ast.Call(ast.Attribute(attr="get"), [ast.Constant(str(key)), *_]):
            return "/" not in key
        case ast.Call(ast.Attribute(ast.Constant() | ast.JoinedStr())):
            return True
    return False


def _passed(writes: set[str], function: Function, call: ast.Call, receiver: ast.expr | None) -> set[str]:
    """A callee's writes in the caller's terms."""
    positional = [receiver, *call.args] if function.receiver else call.args
    arguments = dict(zip(function.code.parameters, positional, strict=False))
    arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    found = writes & {ELSEWHERE}
    for path in writes:
        root, dot, rest = path.partition(".")
        if argument := arguments.get(root):
            found.add(_path(argument) + (dot + rest if dotted(argument) else ""))
    return found - {""}


def _path(node: ast.expr) -> str:
    """The longest dotted name that an expression starts with; empty for a new object."""
    for step in steps(node):
        if isinstance(step, ast.Call) and last_name(step) not in ("get", "setdefault", "values", "super"):
            return ""
        if name := dotted(step):
            return "self" if name == "super" else name
    return ""


def _shared(scope: Scope, path: str) -> str:
    """What a local path stands for outside the function; empty if the function made the object."""
    while path:
        variable = scope.lookup(path.partition(".")[0])
        if variable is None or variable.binding.role is Role.IMPORT:
            return ELSEWHERE
        if variable.binding.role is Role.PARAMETER:
            return path
        scope, path = variable.scope, _path(variable.binding.value) if variable.binding.value else ""
    return ""


def _property(scope: Scope, owner: Class | None, name: str) -> Routine | None:
    member = scope.index.member(owner, name)
    return Routine(member, owner) if isinstance(member, Function) and member.is_property else None


def _consumes(scope: Scope, call: ast.Call) -> bool:
    callee = infer(scope, call.func)
    runs_through = isinstance(callee, Library) and callee.name in library.CONSUMERS and len(call.args) == 1
    if runs_through:
        return not _is_repeatable(scope, call.args[0])
    kinds = (value_type(scope, infer(scope, each)).kind for each in call.args if dotted(each))
    return isinstance(callee, Routine | Class) and Kind.ITERATOR in kinds


def _is_repeatable(scope: Scope, source: ast.expr) -> bool:
    """Whether a loop over `source` leaves it as it was. What a pure call makes, it can make again."""
    if isinstance(source, ast.Call) and last_name(source) in _ADAPTERS:
        return all(
            _is_repeatable(scope, each) for each in source.args[last_name(source) in ("map", "filter") :]
        )
    fresh = isinstance(source, ast.Call | ast.GeneratorExp)
    return fresh or value_type(scope, infer(scope, source)).kind in SIZED
