"""Traces a value back through variables, fields and the project's methods to where it comes from."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from tree_sitter import Node

from assertls_engine.document import text_of
from assertls_engine.java.declarations import CONSTRUCTOR, Member
from assertls_engine.java.expressions import resolve, type_of
from assertls_engine.java.frames import Call, Frame, Frames, enclosing, last_name, name_of
from assertls_engine.java.provenance import Held, holder_of, makers
from assertls_engine.java.syntax import (
    CALLS,
    LITERALS,
    annotations,
    arguments,
    child,
    field_text,
    find,
    parts,
    receiver,
)
from assertls_engine.java.types import STRING, Type
from assertls_engine.java.wells import CLEAN, CONTAGIOUS, DECISIVE, Taint, Taints, passed_on, well
from assertls_engine.text import encode

_MAX_DEPTH = 60
_MAX_STEPS = 600
_ADDS = re.compile(r"(add|put|append|insert|write|print|push|offer|set|update)\w*")
_SEQUENCES = re.compile(r"(add|append|insert|write|print|push|offer)\w*")
# A calendar or a generator that is set afterwards no longer holds what it was made with.
_RESETS = frozenset({"set", "setTime", "setTimeInMillis", "clear", "setSeed"})
_RESETTABLE = ("Calendar", "Date", "Random")
_SEPARATOR = re.compile(r'"(line|file|path)\.separator"')
_BRANCHES = frozenset(
    {"if_statement", "while_statement", "for_statement", "do_statement", "switch_expression"}
)


class Tracer:
    """Objects of one class share their fields here, and whatever cannot be followed counts as stable."""

    def __init__(self, test: Frame) -> None:
        self._frames = Frames(test)
        self._classes = test.scope.classes
        self._known: dict[object, Taints] = {}
        self._makers: dict[object, list[Held]] = {}
        self._depth = 0
        self._steps = 0

    def of_target(self, expression: Node) -> Taints:
        self._steps = 0
        frame = replace(self._frames.test, detached=True)
        components = self._components(type_of(frame.scope, expression), set())
        inside = (self._of_field(frame, field, (frame, expression)) for field in components)
        return self._of(frame, expression).union(*inside)

    def _components(self, of: Type, seen: set[str]) -> Iterator[Member]:
        """The fields of the records in a value, since a record is written out whole."""
        for argument in of.args:
            yield from self._components(argument.upper, seen)
        info = self._classes.find(of.name)
        if info and info.kind == "record" and info.name not in seen and self._classes.in_project(info.name):
            seen.add(info.name)
            for use in self._classes.members(Type(info.name)):
                if use.member.parameters is None and not use.member.static:
                    yield use.member
                    yield from self._components(use.type, seen)

    def _of(self, frame: Frame, node: Node | None) -> Taints:
        if node is None or node.type in LITERALS or self._depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return CLEAN
        self._depth += 1
        self._steps += 1
        try:
            return self._of_expression(frame, node)
        finally:
            self._depth -= 1

    def _of_all(self, frame: Frame, nodes: Iterable[Node | None]) -> Taints:
        return CLEAN.union(*(self._of(frame, node) for node in nodes))

    def _of_expression(self, frame: Frame, node: Node) -> Taints:
        if node.type in CALLS:
            return self._of_call(frame, node)
        if node.type == "identifier" and frame.at(node).local(text_of(node)):
            return self._of_local(frame, node)
        if node.type in ("identifier", "field_access"):
            use = resolve(frame.at(node), node)
            if use is not None and self._classes.in_project(use.member.owner):
                subject = child(node, "object")
                own = subject is None or subject.type == "this"
                holder = (frame, subject) if subject is not None and not own else holder_of(frame.call)
                return self._of_field(frame, use.member, holder)
            return self._of(frame, child(node, "object")) & CONTAGIOUS if use else CLEAN
        if node.type == "method_reference":
            signature = "{}.{}(0)".format(*map(last_name, text_of(node).split("::")[-2:]))
            return well(signature) & CONTAGIOUS
        if node.type == "lambda_expression":
            return self._of(frame, child(node, "body")) & CONTAGIOUS
        if node.type == "ternary_expression":
            condition, *branches = parts(node)
            taken = (branch for branch in branches if not frame.skips(branch))
            return self._of(frame, condition) & DECISIVE | self._of_all(frame, taken)
        found = self._of_all(frame, parts(node))
        if node.type == "binary_expression":
            if any(operand.type == "null_literal" for operand in parts(node)):
                return found & {Taint.ENVIRONMENT}
            return _printed(found) if field_text(node, "operator") == "+" else found & CONTAGIOUS
        return found

    def _of_call(self, frame: Frame, node: Node) -> Taints:
        name, subject, given = name_of(node), receiver(node), arguments(node)
        call = self._frames.call(frame, node)
        if call is not None and call.member.name == CONSTRUCTOR:
            # What the constructor stores is found when a field is read.
            return CLEAN
        if call is not None and call.member.accesses is not None:
            info = self._classes.find(call.member.owner)
            fields = (m for m in (info.members if info else ()) if m.parameters is None)
            read = (field for field in fields if field.name in call.member.accesses)
            return CLEAN.union(*(self._of_field(frame, field, holder_of(call)) for field in read))
        if call is not None and (entered := self._frames.enter(self._dispatched(call))):
            return self._once(entered, lambda: self._returned(entered))
        own = self._well(frame, node)
        if name == "hashCode" and subject is not None and self._lacks_hash(frame, subject):
            own |= {Taint.IDENTITY}
        held = self._of(frame, subject)
        # What a temporary file holds is stable; what its name spells is not.
        if Taint.TEMPORARY in held and type_of(frame.at(node), subject) == STRING:
            own |= {Taint.TEMPORARY}
        return own | passed_on(name, held, self._of_all(frame, given))

    def _dispatched(self, call: Call) -> Call:
        """An abstract method's call as one of the class that its object was made of."""
        holder = holder_of(call) if "abstract" in call.member.modifiers else None
        made = (type_of(frame.at(node), node).name for frame, node in self._made(holder))
        implementations = (
            use.member
            for owner in made
            if self._classes.in_project(owner) and self._classes.is_a(Type(owner), call.member.owner)
            for use in self._classes.members(Type(owner), call.member.name)
            if "abstract" not in use.member.modifiers
            and use.member.parameters is not None
            and len(use.member.parameters) == len(call.member.parameters or ())
        )
        return replace(call, member=next(implementations, call.member))

    def _made(self, holder: Held | None) -> list[Held]:
        if holder is None:
            return []
        # The targets of one site are parsed apart, and most of them start with the same variable.
        key = text_of(holder[1]) if holder[0].detached else holder
        if key not in self._makers:
            self._makers[key] = makers(self._frames, holder)
        return self._makers[key]

    def _well(self, frame: Frame, node: Node) -> Taints:
        name, subject, given = name_of(node), receiver(node), arguments(node)
        if node.type == "object_creation_expression":
            return well(f"new {name}({len(given)})")
        use = resolve(frame.at(node), node)
        owner = use.member.owner if use else text_of(subject)
        # `now` reads the system's clock unless it is given another.
        if name == "now" and given and type_of(frame.at(node), given[0]).simple.startswith("Zone"):
            given = []
        if name.startswith("getPropert") and given and self._is_settled(text_of(given[0])):
            return CLEAN
        mocked = self._mentions(f"mockStatic({last_name(owner)}.class")
        return CLEAN if mocked else well(f"{last_name(owner)}.{name}({len(given)})")

    def _is_settled(self, key: str) -> bool:
        """The test may set a property itself. Separators are let through, or no text with lines would be."""
        return self._mentions(f"setProperty({key}") or _SEPARATOR.fullmatch(key) is not None

    def _mentions(self, code: str) -> bool:
        return encode(code) in self._frames.test.scope.document.data

    def _lacks_hash(self, frame: Frame, subject: Node) -> bool:
        of = type_of(frame.at(subject), subject)
        info = self._classes.find(of.name)
        if info is None or of.dims or info.kind == "enum":
            return bool(of.dims or info)
        concrete = (
            info.kind == "class" and "abstract" not in info.modifiers and self._classes.in_project(of.name)
        )
        return concrete and self._classes.complete(of) and not self._classes.overrides(of, "hashCode")

    def _returned(self, frame: Frame) -> Taints:
        statements = [each for each in frame.nodes("return_statement") if not frame.skips(each)]
        return CLEAN.union(*(self._of_all(frame, parts(s)) | self._control(frame, s) for s in statements))

    def _of_local(self, frame: Frame, node: Node) -> Taints:
        local = frame.at(node).local(text_of(node))
        assert local is not None
        home = self._frames.test if frame.detached else frame

        def trace() -> Taints:
            start = self._of(home, local.initializer)
            if local.declaration.type == "enhanced_for_statement":
                return start & CONTAGIOUS - {Taint.ORDER}
            if local.declaration.parent == child(home.scope.node, "parameters"):
                start = self._of_parameter(home, local.name) | _marked(local.declaration)
            return self._changed(
                start, [home], local.name, lambda at: local.start <= at.start_byte <= local.end
            )

        return self._once((home, local.name, local.start), trace)

    def _of_parameter(self, frame: Frame, name: str) -> Taints:
        return self._of_all(frame.call.frame, frame.given(name)) if frame.call else CLEAN

    def _of_field(self, reader: Frame, field: Member, holder: Held | None) -> Taints:
        def trace() -> Taints:
            scope = self._frames.body(field)
            declarators = find(scope.node, "variable_declarator") if scope else []
            values = [child(each, "value") for each in declarators if field_text(each, "name") == field.name]
            start = self._of_all(Frame(scope), values) | _marked(scope.node) if scope else CLEAN
            if field.static and "final" in field.modifiers and any(values):
                return start
            frames, generated = self._frames.within(field.owner)
            frames = [*frames, *self._constructors(field.owner, frames, generated)]
            start = start.union(*(self._stored(call, field) for call in generated))
            return self._changed(start, frames, field.name, None)

        # The target's own call has not run before it, and may write the field before it reads it.
        own = self._once((reader, field), lambda: self._changed(CLEAN, [reader], field.name, None))
        filled = self._once((holder, field), lambda: self._filled(holder, field))
        return self._once(field, trace) | own | filled

    def _filled(self, holder: Held | None, field: Member) -> Taints:
        """What the makers of one object put into its field, or into a builder's field of that name."""
        found = CLEAN
        calls = (self._frames.call(*maker) for maker in self._made(None if field.static else holder))
        for call in filter(None, calls):
            if call.member.owner == field.owner or call.member.owner.startswith(f"{field.owner}."):
                entered = self._frames.enter(call) if call.member.accesses is None else None
                found |= (
                    self._changed(CLEAN, [entered], field.name, None)
                    if entered
                    else self._stored(call, field)
                )
        return found

    def _constructors(self, owner: str, frames: list[Frame], generated: list[Call]) -> Iterator[Frame]:
        """If the test does not create the object itself, any constructor may have."""
        calls = [*(frame.call for frame in frames if frame.call), *generated]
        info = self._classes.find(owner)
        if info and not any((call.member.owner, call.member.name) == (owner, CONSTRUCTOR) for call in calls):
            scopes = (self._frames.body(member) for member in info.members if member.name == CONSTRUCTOR)
            yield from (Frame(scope) for scope in scopes if scope)

    def _stored(self, call: Call, field: Member) -> Taints:
        """What a record's or Lombok's constructor or setter puts into `field`."""
        pairs = zip(call.member.accesses or (), arguments(call.node), strict=False)
        return self._of_all(call.frame, (argument for name, argument in pairs if name == field.name))

    def _changed(
        self, start: Taints, frames: list[Frame], name: str, in_reach: Callable[[Node], bool] | None
    ) -> Taints:
        """The taints of a variable that starts with `start`. Without `in_reach` it is a field."""
        found = set(start)
        resets: list[Taints] = []
        for frame in frames:
            for node, value in _writes(frame, name):
                meant = in_reach(node) if in_reach else _is_field(frame, node, name)
                if not meant or frame.skips(node):
                    continue
                method = field_text(node, "name")
                if method in _RESETS and type_of(frame.at(node), receiver(node)).simple.endswith(_RESETTABLE):
                    resets.append(self._of_all(frame, value))
                elif method == "sort":
                    found -= {Taint.ORDER}
                elif method == "shuffle":
                    found |= self._well(frame, node) | self._of_all(frame, value)
                elif method.startswith("next"):
                    found |= self._of(frame, receiver(node)) & DECISIVE
                else:
                    found |= self._written(frame, node, value, ordered=Taint.UNORDERED not in found)
        return CLEAN.union(*resets) if resets else frozenset(found)

    def _written(self, frame: Frame, node: Node, value: list[Node], *, ordered: bool) -> Taints:
        method = field_text(node, "name")
        if not method and field_text(node, "operator") == "=":
            return self._of_all(frame, value) | self._control(frame, node)
        if method and self._frames.call(frame, node) is not None:
            return CLEAN
        found = passed_on(method or "append", CLEAN, self._of_all(frame, value)) | self._control(frame, node)
        appends = _SEQUENCES.fullmatch(method) if method else type_of(frame.at(node), node) == STRING
        if appends and Taint.UNORDERED in self._of_all(frame, _iterated(frame, node)):
            found |= {Taint.ORDER}
        sorts = method and type_of(frame.at(node), receiver(node)).simple.endswith(("TreeSet", "SortedSet"))
        return found if ordered and not sorts else found - {Taint.ORDER}

    def _control(self, frame: Frame, node: Node) -> Taints:
        conditions = (child(each, "condition") for each in enclosing(frame, node) if each.type in _BRANCHES)
        return self._of_all(frame, conditions) & DECISIVE

    def _once(self, key: object, trace: Callable[[], Taints]) -> Taints:
        if key not in self._known:
            # A cycle adds nothing.
            self._known[key] = CLEAN
            self._known[key] = trace()
        return self._known[key]


def _writes(frame: Frame, name: str) -> Iterator[tuple[Node, list[Node]]]:
    """The assignments and calls that may change the variable `name`, each with what it puts there."""
    for assigned, node in frame.assignments:
        if assigned == name:
            yield node, parts(node)[1:]
    for method, node in frame.calls:
        given = arguments(node)
        if method in ("sort", "shuffle", "nextBytes") and given and last_name(text_of(given[0])) == name:
            yield node, given[1:]
        elif method in ("sort", "clear") or _ADDS.fullmatch(method):
            subject = receiver(node)
            while subject is not None and field_text(subject, "name") == "append":
                subject = receiver(subject)
            if last_name(text_of(subject)) == name:
                yield node, given


def _is_field(frame: Frame, node: Node, name: str) -> bool:
    return f".{name}" in text_of(child(node, "left") or node) or frame.at(node).local(name) is None


def _iterated(frame: Frame, node: Node) -> Iterator[Node | None]:
    """The collections that the loops around `node` go through."""
    for outer in enclosing(frame, node):
        if outer.type == "enhanced_for_statement":
            yield child(outer, "value")
        elif field_text(outer, "name") == "forEach" and outer.type == "method_invocation":
            yield receiver(outer)


def _marked(declaration: Node) -> Taints:
    return frozenset({Taint.TEMPORARY}) if "TempDir" in annotations(declaration) else CLEAN


def _printed(taints: Taints) -> Taints:
    return taints - {Taint.UNORDERED} | {Taint.ORDER} if Taint.UNORDERED in taints else taints
