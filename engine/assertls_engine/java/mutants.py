"""Finds the project's methods that a Java test may run, and their mutants."""

import re
from collections.abc import Iterator
from pathlib import Path

from assertls_engine.document import text_of
from assertls_engine.java.bodies import Bodies
from assertls_engine.java.declarations import CONSTRUCTOR, Member
from assertls_engine.java.expressions import resolve, type_of
from assertls_engine.java.notation import NOTATION
from assertls_engine.java.scope import Scope
from assertls_engine.java.syntax import CALLS, child, field_text, find, parse_expression
from assertls_engine.java.types import Type
from assertls_engine.mutate.mutant import Mutant, Operator, Subject
from assertls_engine.mutate.subjects import mutants_around

_TEST_FILE = re.compile(r"Test[A-Z].*|.*(?:Tests?|TestCase|IT)")
_TEST_FOLDER = re.compile(r"tests?|[a-z]+Test|testFixtures")
_HELPERS = 60


def mutants_at(scope: Scope, focal: Member | None, written: str | None) -> list[Mutant]:
    """The focal method first, then what the site's `written` expression, the test and its helpers call."""
    code = _Code(scope)
    expression = parse_expression(written) if written else None
    uses = (resolve(scope, node) for node in (find(expression, *CALLS) if expression else ()))
    first = [*filter(None, [focal]), *(use.member for use in uses if use)]
    versions = [each for member in [*first, *code.called_from(scope)] for each in code.versions(member)]
    found = mutants_around(versions, code.subject, code.callees, NOTATION)
    return [each for each in found if not code.joins_strings(each)]


class _Code:
    def __init__(self, test: Scope) -> None:
        self._bodies = Bodies(test)
        self._test = test
        self._root = _source_root(test)
        self._made: dict[Type, None] = {}
        """The classes of which the code seen so far makes objects."""
        self._scopes: dict[tuple[str, int], Scope] = {}

    def called_from(self, test: Scope) -> list[Member]:
        """All that the test calls, also by way of other test code."""
        scopes, called = [test], dict[Member, None]()
        for place, scope in enumerate(scopes):
            for member in self.calls(scope):
                body = self._bodies.of(member) if member not in called and place < _HELPERS else None
                scopes += [body] if body and self.is_test(body) else []
                called[member] = None
        return list(called)

    def subject(self, member: Member) -> Subject | None:
        scope = self._bodies.of(member)
        if scope is None or scope.document.path is None or self.is_test(scope):
            return None
        self._scopes[scope.document.name, scope.node.start_byte] = scope
        name = scope.owner.simple if member.name == CONSTRUCTOR else member.name
        return Subject(f"{scope.owner.simple}.{name}", scope.document, scope.node)

    def callees(self, member: Member) -> list[Member]:
        scope = self._bodies.of(member)
        return (
            [version for each in list(self.calls(scope)) for version in self.versions(each)] if scope else []
        )

    def calls(self, scope: Scope) -> Iterator[Member]:
        for node in find(scope.node, *CALLS, "explicit_constructor_invocation"):
            if node.type == "object_creation_expression":
                self._made[Type(scope.type_named(field_text(node, "type")).name)] = None
            if member := self._bodies.callee(scope, node):
                yield member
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
