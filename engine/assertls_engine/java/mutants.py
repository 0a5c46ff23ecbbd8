"""Finds the project's methods that a Java test may run, and their mutants."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from assertls_engine.document import text_of
from assertls_engine.java.declarations import CONSTRUCTOR, Member
from assertls_engine.java.expressions import resolve, type_of
from assertls_engine.java.frames import Frame, Frames
from assertls_engine.java.notation import NOTATION
from assertls_engine.java.scope import Scope
from assertls_engine.java.stability import hazard_in
from assertls_engine.java.syntax import CALLS, child, field_text, find, parse_expression
from assertls_engine.java.types import Type
from assertls_engine.mutate.mutant import Mutant, Operator, Subject
from assertls_engine.mutate.subjects import Brood, brood_of

_TEST_FILE = re.compile(r"Test[A-Z].*|.*(?:Tests?|TestCase|IT)")
_TEST_FOLDER = re.compile(r"tests?|[a-z]+Test|testFixtures")
_HELPERS = 60


def brood(scope: Scope, focal: Member | None, written: str | None = None) -> Brood:
    """The focal method first, then what the site's `written` expression, the test and its helpers call.

    What only a fixture calls is not what the test is about, but it runs too and may be a hazard.
    """
    code = _Code(scope)
    expression = parse_expression(written) if written else None
    uses = (resolve(scope, node) for node in (find(expression, *CALLS) if expression else ()))
    first = [*filter(None, [focal]), *(use.member for use in uses if use)]
    fixtures = [frame.scope for frame in code.frames.roots]
    owners = [scope.owner, *(each.owner for each in fixtures)]
    fields = dict.fromkeys(m for owner in owners for m in owner.members if m.parameters is None)
    around, everything = code.spread([*fixtures, *filter(None, map(code.frames.body, fields))])
    hazard = next(filter(None, (hazard_in(each.document, each.node) for each in around)), None)
    if hazard := hazard or code.brood(everything).hazard:
        return Brood(hazard=hazard)
    found = code.brood([*first, *code.spread([scope])[1]])
    return replace(found, mutants=tuple(each for each in found.mutants if not code.joins_strings(each)))


class _Code:
    def __init__(self, test: Scope) -> None:
        self.frames = Frames(Frame(test))
        self._test = test
        self._root = _source_root(test)
        self._made: dict[Type, None] = {}
        """The classes of which the code seen so far makes objects."""
        self._scopes: dict[tuple[str, int], Scope] = {}

    def spread(self, start: Sequence[Scope]) -> tuple[list[Scope], list[Member]]:
        """`start` with the test code that it leads to, and all that these call."""
        scopes, called = list(start), dict[Member, None]()
        for place, scope in enumerate(scopes):
            for member in self.calls(scope):
                body = self.frames.body(member) if member not in called and place < _HELPERS else None
                scopes += [body] if body and self.is_test(body) else []
                called[member] = None
        return scopes, list(called)

    def brood(self, members: Sequence[Member]) -> Brood:
        versions = [version for member in members for version in self.versions(member)]
        return brood_of(versions, self.subject, self.callees, self.hazard, NOTATION)

    def subject(self, member: Member) -> Subject | None:
        scope = self.frames.body(member)
        if scope is None or scope.document.path is None or self.is_test(scope):
            return None
        self._scopes[scope.document.name, scope.node.start_byte] = scope
        name = scope.owner.simple if member.name == CONSTRUCTOR else member.name
        return Subject(f"{scope.owner.simple}.{name}", scope.document, scope.node)

    def callees(self, member: Member) -> list[Member]:
        scope = self.frames.body(member)
        return (
            [version for each in list(self.calls(scope)) for version in self.versions(each)] if scope else []
        )

    def hazard(self, member: Member) -> str | None:
        scope = self.frames.body(member)
        return hazard_in(scope.document, scope.node) if scope else None

    def calls(self, scope: Scope) -> Iterator[Member]:
        frame = Frame(scope)
        for node in find(scope.node, *CALLS, "explicit_constructor_invocation"):
            if node.type == "object_creation_expression":
                self._made[Type(scope.type_named(field_text(node, "type")).name)] = None
            if call := self.frames.call(frame, node):
                yield call.member
        for node in find(scope.node, "method_reference"):
            holder, _, name = (each.strip() for each in text_of(node).rpartition("::"))
            owner = scope.this if holder == "this" else scope.type_named(holder) if holder.isalnum() else None
            uses = scope.classes.members(owner, CONSTRUCTOR if name == "new" else name) if owner else []
            yield from (use.member for use in uses if scope.classes.in_project(use.member.owner))

    def versions(self, member: Member) -> Iterator[Member]:
        """The method, and those that override it in a class of which an object is made."""
        classes = self._test.classes
        if member.name != CONSTRUCTOR and not member.static:
            for made in self._made:
                if classes.in_project(made.name) and classes.is_a(made, member.owner):
                    found = (use.member for use in classes.members(made, member.name))
                    yield from (each for each in found if _overrides(each, member))
        yield member

    def is_test(self, scope: Scope) -> bool:
        path, root = scope.document.path, self._root
        if path == self._test.document.path or (path and _TEST_FILE.fullmatch(path.stem)):
            return True
        apart = root is not None and any(_TEST_FOLDER.fullmatch(part) for part in root.parts[-2:])
        return apart and _source_root(scope) == root

    def joins_strings(self, mutant: Mutant) -> bool:
        """Such a mutant would not compile, and would take the place of one that does."""
        if mutant.operator is not Operator.ARITHMETIC:
            return False
        subject, span = mutant.subject, mutant.edit.span
        node = subject.node.descendant_for_byte_range(span.start, span.end) or subject.node
        scope = self._scopes[subject.document.name, subject.node.start_byte].at(node)
        sides = (child(node, "left"), child(node, "right"))
        return any(type_of(scope, side).name == "java.lang.String" for side in sides)


def _overrides(one: Member, other: Member) -> bool:
    return one.owner != other.owner and len(one.parameters or ()) == len(other.parameters or ())


def _source_root(scope: Scope) -> Path | None:
    path, package = scope.document.path, scope.owner.package
    depth = len(package.split(".")) if package else 0
    return path.parents[depth] if path and depth < len(path.parents) else None
