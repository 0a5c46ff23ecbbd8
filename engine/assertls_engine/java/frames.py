"""The bodies that a test runs, each with the call that leads to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from assertls_engine.document import text_of
from assertls_engine.java.declarations import CONSTRUCTOR, ClassInfo, Member
from assertls_engine.java.expressions import resolve, select, type_of
from assertls_engine.java.scope import Scope, body_of
from assertls_engine.java.summaries import parameters_of
from assertls_engine.java.syntax import CALLS, arguments, bare, child, field_text, find
from assertls_engine.java.types import Type, parse_type
from assertls_engine.text import decode

MAX_CALLS = 6

_FIXTURE = re.compile(
    rb"@(?:[\w.]+\.)?(?:Before|After)(?:Each|All|Class|Method|Test|Suite)?\b[^{;]*?\bvoid\s+([\w$]+)"
)
_UNMARKED_FIXTURES = frozenset({"setUp", "tearDown", CONSTRUCTOR})
_NULL_TEST = re.compile(r"\(?\s*([\w$]+)\s*([=!]=)\s*null\s*\)?")
_MAX_FRAMES = 80


@dataclass(frozen=True)
class Call:
    frame: "Frame"
    node: Node
    member: Member


@dataclass(frozen=True, eq=False)
class Frame:
    scope: Scope
    call: Call | None = None
    end: int | None = None
    """In the test itself, the offset from which on code has not run yet."""
    detached: bool = False
    """Its nodes are those of a target, which is parsed on its own and stands at the site."""

    @property
    def depth(self) -> int:
        return self.call.frame.depth + 1 if self.call else 0

    def at(self, node: Node) -> Scope:
        return self.scope if self.detached else self.scope.at(node)

    def nodes(self, *kinds: str) -> list[Node]:
        return [
            node for node in find(self.scope.node, *kinds) if self.end is None or node.start_byte < self.end
        ]

    def given(self, parameter: str) -> list[Node]:
        """The arguments that the call passes for a parameter."""
        names = [name for name, _ in parameters_of(self.scope.node)]
        if self.call is None or parameter not in names:
            return []
        place = names.index(parameter)
        return arguments(self.call.node)[place : None if parameter == names[-1] else place + 1]

    def skips(self, node: Node) -> bool:
        """Whether `node` only supplies a default, such as a random salt, for an argument that is given."""
        for inner, outer in pairwise([node, *enclosing(self, node)]):
            branches = outer.type in ("if_statement", "ternary_expression")
            test = _NULL_TEST.fullmatch(field_text(outer, "condition")) if branches else None
            if test and inner == child(outer, "consequence" if test[2] == "==" else "alternative"):
                return self._is_given(test[1])
        return False

    def _is_given(self, parameter: str) -> bool:
        argument = next(map(bare, self.given(parameter)), None)
        if self.call is None or argument is None or argument.type == "null_literal":
            return False
        caller = self.call.frame
        passed_on = argument.type == "identifier" and caller.given(text_of(argument))
        return caller._is_given(text_of(argument)) if passed_on else True

    @cached_property
    def calls(self) -> list[tuple[str, Node]]:
        """Each call with the name of its method, or of its class if it is a constructor's."""
        return [(name_of(node), node) for node in self.nodes(*CALLS, "explicit_constructor_invocation")]

    @cached_property
    def assignments(self) -> list[tuple[str, Node]]:
        """Each assignment with the last name of the variable or array that it assigns to."""
        nodes = self.nodes("assignment_expression")
        return [(last_name(field_text(node, "left")), node) for node in nodes]


class Frames:
    def __init__(self, test: Frame) -> None:
        self.test = test
        self._classes = test.scope.classes
        self._bodies: dict[Member, Scope | None] = {}
        self._entered: dict[Call, Frame | None] = {}
        self._within: dict[str, tuple[list[Frame], list[Call]]] = {}

    def call(self, frame: Frame, node: Node) -> Call | None:
        """None unless `node` calls the project's own code."""
        scope = frame.at(node)
        if node.type == "explicit_constructor_invocation":
            owner = self._classes.ancestry(scope.this)[0 if name_of(node) == "this" else 1 :][:1]
            uses = [use for each in owner for use in self._classes.members(each, CONSTRUCTOR)]
            use = select(scope, uses, [type_of(scope, argument) for argument in arguments(node)])
        else:
            use = resolve(scope, node)
        return Call(frame, node, use.member) if use and self._classes.in_project(use.member.owner) else None

    def enter(self, call: Call) -> Frame | None:
        if call not in self._entered:
            scope = self.body(call.member) if call.frame.depth < MAX_CALLS else None
            self._entered[call] = Frame(scope, call) if scope else None
        return self._entered[call]

    def body(self, member: Member) -> Scope | None:
        if member not in self._bodies:
            self._bodies[member] = None if "abstract" in member.modifiers else body_of(self._classes, member)
        return self._bodies[member]

    @cached_property
    def roots(self) -> list[Frame]:
        """The test, its fixtures, and the helpers of its class that these call."""
        owners = self._test_classes()
        fixtures = [Frame(scope) for info in owners for scope in self._fixtures(info)]
        return self._spread([self.test, *fixtures], owners)[0]

    def within(self, owner: str) -> tuple[list[Frame], list[Call]]:
        """The frames that may write a class's fields, and the calls of its members without source."""
        if owner not in self._within:
            unit = self._classes.unit_of(owner)
            classes = list(unit.classes) if unit else []
            if any(info.name == owner for info in self._test_classes()):
                self._within[owner] = self.roots, []
            else:
                self._within[owner] = self._spread([*self.roots, *self._initializers], classes)
        return self._within[owner]

    @cached_property
    def _initializers(self) -> list[Frame]:
        members = (member for info in self._test_classes() for member in info.members)
        return [
            Frame(scope) for member in members if member.parameters is None and (scope := self.body(member))
        ]

    def _spread(self, start: list[Frame], classes: list[ClassInfo]) -> tuple[list[Frame], list[Call]]:
        """`start`, and the frames that it reaches through members of `classes`."""
        owners = {info.name for info in classes}
        names = {"this", *(info.simple for info in classes), *(m.name for i in classes for m in i.members)}
        frames, generated = list(start), []
        for frame in frames:
            for name, node in frame.calls:
                call = self.call(frame, node) if name in names and len(frames) < _MAX_FRAMES else None
                if call is not None and call.member.owner in owners:
                    if entered := self.enter(call):
                        frames.append(entered)
                    else:
                        generated.append(call)
        return frames, generated

    def _test_classes(self) -> list[ClassInfo]:
        around = self._classes.enclosing(self.test.scope.owner)
        names = (each.name for info in around for each in self._classes.ancestry(Type(info.name)))
        return [
            info for name in names if self._classes.in_project(name) and (info := self._classes.find(name))
        ]

    def _fixtures(self, info: ClassInfo) -> Iterator[Scope]:
        # A test class may have hundreds of methods, and finding the source of each would be slow.
        document = self._classes.document_of(info.name)
        names = _UNMARKED_FIXTURES.union(map(decode, _FIXTURE.findall(document.data if document else b"")))
        members = (member for member in info.members if member.name in names)
        return filter(None, map(self.body, members))


def name_of(call: Node) -> str:
    if call.type == "object_creation_expression":
        return parse_type(field_text(call, "type")).simple
    return field_text(call, "name") or field_text(call, "constructor")


def last_name(expression: str) -> str:
    """`items` for `this.items[0]`."""
    return expression.partition("[")[0].rpartition(".")[2].strip()


def enclosing(frame: Frame, node: Node) -> Iterator[Node]:
    """The nodes of the frame's body around `node`, innermost first."""
    parent = node.parent
    while parent is not None and parent != frame.scope.node:
        yield parent
        parent = parent.parent
