"""What could be asserted at a site, with the clues that rank it."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from assertls_engine.python import library
from assertls_engine.python.effects import is_pure
from assertls_engine.python.focal import likely_calls
from assertls_engine.python.history import Event, events_of
from assertls_engine.python.inference import infer
from assertls_engine.python.kinds import value_type
from assertls_engine.python.meanings import MOCK, NONE, STR, Instance, Meaning, class_of, type_name
from assertls_engine.python.members import Members, Path
from assertls_engine.python.outline import Function
from assertls_engine.python.resolution import resolves
from assertls_engine.python.scope import Scope
from assertls_engine.python.siblings import loans
from assertls_engine.python.strings import requoted
from assertls_engine.python.subjects import Subject, Subjects
from assertls_engine.python.syntax import dotted, parse_expression, primary, segment, steps
from assertls_engine.targets import Clue, Kind, Target, ValueType

_DEEP = frozenset({Clue.RETURNED, Clue.CHANGED})
_INDEX = re.compile(r"\[(\d+)\]")
_COMMON = 5
_EXPLORED = 5
_BORROWED = 14
_LOOKS_AHEAD = 4


class Finder:
    """Collects the targets of one site, the most recent first and in no other order."""

    def __init__(
        self, scope: Scope, events: Sequence[Event], siblings: Sequence[Function], quote: str
    ) -> None:
        self._scope = scope
        self._events = events
        self._siblings = siblings
        self._quote = quote

    def written(self, text: str, *, call: bool = False) -> Target:
        """The user's own expression. A bare `call` that gives nothing can only be checked for raising."""
        node = parse_expression(text)
        meaning = infer(self._scope, node)
        kind = ValueType(Kind.VOID, str(NONE.type)) if call and meaning == NONE else self._type(meaning)
        return Target(text, kind, written=True, pure=node is not None and is_pure(self._scope, node))

    def paths_on(self, target: Target, meaning: Meaning) -> list[Target]:
        """The members of a target, with its own standing."""
        paths = self._members.of(Path(primary(target.actual), meaning))
        return [
            replace(target, actual=p.text, type=self._type(p.meaning), depth=target.depth + 1) for p in paths
        ]

    def all(self, focal_receiver: str) -> list[Target]:
        subjects = Subjects(self._scope, self._events, focal_receiver)
        found = subjects.all()
        targets = [
            *self._discarded(subjects.action),
            *(self._unmade() if subjects.action is None else ()),
            *self._continued(found),
            *self._borrowed(found),
            *(target for place, each in enumerate(found) for target in self._of(each, place < _EXPLORED)),
        ]
        return [self._with_past(target) for target in targets]

    @cached_property
    def _members(self) -> Members:
        parts = (part for event in reversed(self._events) if event.acts for part in ast.walk(event.node))
        texts = (
            part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)
        )
        keys = dict.fromkeys(requoted(ascii(text), self._quote) for text in texts if 0 < len(text) <= 30)
        return Members(self._scope, self._quote, list(keys))

    def _of(self, subject: Subject, explored: bool) -> Iterator[Target]:
        start = Path(subject.name, subject.meaning)
        if type_name(subject.meaning) == library.CAPTURE:
            yield from self._captured(subject)
            return
        if Clue.INPUT in subject.clues:
            return
        if type_name(subject.meaning) == library.ITERATOR:
            yield from self._drained(subject)
        if subject.called:
            calls = (path for part in subject.called for path in self._members.of(Path(part, MOCK)))
            yield from (self._target(path, subject) for path in calls)
            return
        wanted = explored or subject.clues & _DEEP
        paths = list(self._members.of(start)) if wanted else []
        kind = self._type(subject.meaning).kind
        closed = kind is Kind.OBJECT and (type_name(subject.meaning) or Clue.RETURNED not in subject.clues)
        if kind is not Kind.ITERATOR and not (closed and paths):
            yield self._target(start, subject)
        ahead = _LOOKS_AHEAD
        for path in paths:
            target = self._target(path, subject)
            if target.type.kind is not Kind.ITERATOR:
                yield target
            deeper = self._members.of(path) if target.clues & _DEEP and ahead else ()
            further = [self._target(each, subject) for each in deeper]
            ahead -= bool(further)
            yield from (each for each in further if each.type.kind is not Kind.ITERATOR)

    def _target(self, path: Path, subject: Subject) -> Target:
        clues = set(subject.clues)
        if path.reads & subject.written:
            clues.add(Clue.CHANGED)
        if path.generic or (subject.meaning == MOCK and not subject.called and not clues & _DEEP):
            clues.add(Clue.GENERIC)
        kind = self._type(path.meaning)
        if kind.kind is Kind.UNKNOWN:
            clues.add(Clue.TYPE_GUESSED)
        return Target(path.text, kind, clues=frozenset(clues), depth=path.depth)

    def _captured(self, subject: Subject) -> Iterator[Target]:
        """Reading captured output clears it, so it is offered only where nothing later reads it."""
        code = self._scope.function.code if self._scope.function else None
        later = code.statements[self._scope.position :] if code else ()
        if Clue.CHANGED in subject.clues and not any("readouterr" in each.text for each in later):
            read = f"{subject.name}.readouterr().{'err' if subject.written == {'err'} else 'out'}"
            yield replace(self._target(Path(read, STR), subject), pure=False)

    def _drained(self, subject: Subject) -> Iterator[Target]:
        """The items of a new iterator that nothing later uses. It may be endless, so no run looks at them."""
        code = self._scope.function.code if self._scope.function else None
        if code is None or code.is_async or Clue.RETURNED not in subject.clues:
            return
        made = self._scope.lookup(subject.name)
        since = (event for event in events_of(code) if made and event.at > made.at)
        if not any(subject.name in event.mentions for event in since):
            items = Path(f"list({subject.name})", Instance("builtins.list"))
            yield replace(self._target(items, subject), pure=False, external=True)

    def _discarded(self, action: Event | None) -> Iterator[Target]:
        """A call just above whose result is thrown away, if making it again changes nothing."""
        if action and action is self._events[-1] and isinstance(action.node, ast.Expr):
            text = segment(action.statement.text, action.node.value)
            if len(self._scope.at(action.at).blocks) == len(self._scope.blocks) and "\n" not in text:
                yield from self._checked(text, frozenset({Clue.RETURNED, Clue.RECENT}))

    def _unmade(self) -> Iterator[Target]:
        """Where nothing has been called, the function that the test is named after, on the test's inputs."""
        for call in likely_calls(self._scope):
            yield from self._checked(call, frozenset({Clue.RETURNED, Clue.RECENT}))

    def _continued(self, subjects: Sequence[Subject]) -> Iterator[Target]:
        """What the test has asserted before, and the item after one that it has just asserted."""
        asserted = [event for event in reversed(self._events) if event.actual and "\n" not in event.actual]
        for event in asserted[:_BORROWED]:
            clues = _clues_of(event.actual, subjects)
            yield from self._checked(event.actual, clues)
            if event is self._events[-1] and _INDEX.search(event.actual):
                following = _INDEX.sub(lambda index: f"[{int(index[1]) + 1}]", event.actual, count=1)
                yield from self._checked(following, clues | {Clue.SIMILAR})

    def _borrowed(self, subjects: Sequence[Subject]) -> Iterator[Target]:
        """The paths that other tests assert, on the variables that play the same part here."""
        names = {subject.name for subject in subjects}
        kept = 0
        for loan in loans(self._scope, self._events, self._siblings)[: 2 * _BORROWED]:
            clues = _clues_of(loan.actual, subjects)
            best = not kept and loan.close
            # A key or an argument that few other tests spell out is their own business.
            if loan.foreign and len(loan.users) < (2 if best else _COMMON):
                clues |= {Clue.GENERIC}
            elif best:
                clues |= {Clue.SIMILAR}
            if kept < _BORROWED and (Clue.SIMILAR in clues or names & _names_in(loan.actual)):
                for target in self._checked(loan.actual, clues):
                    kept += 1
                    yield replace(target, siblings=len(loan.users), depth=min(target.depth, 1))

    def _checked(self, text: str, clues: frozenset[Clue]) -> Iterator[Target]:
        """The expression as a target, if it is valid here and only looks."""
        node = parse_expression(text)
        if node and resolves(self._scope, node) and is_pure(self._scope, node):
            meaning = infer(self._scope, node)
            if meaning != NONE and (kind := self._type(meaning)).kind is not Kind.ITERATOR:
                depth = sum(isinstance(step, ast.Attribute | ast.Subscript) for step in steps(node))
                # Somebody has compared it as a whole, so it counts as having a value.
                opaque = kind.kind is Kind.OBJECT and class_of(meaning) is None
                yield Target(text, ValueType() if opaque else kind, clues=clues, depth=depth)

    def _with_past(self, target: Target) -> Target:
        """What is asserted already is worth asserting again only once an action has touched it."""
        last = next((event for event in reversed(self._events) if target.actual in event.covers), None)
        if last is None:
            return target
        names = _names_in(target.actual)
        later = [event for event in self._events if event.at > last.at and event.acts]
        if not later or (Clue.CHANGED not in target.clues and not any(names & e.mentions for e in later)):
            return replace(target, clues=target.clues | {Clue.ASSERTED})
        return replace(target, clues=target.clues | {Clue.SIMILAR})

    def _type(self, meaning: Meaning) -> ValueType:
        return ValueType() if meaning == NONE else value_type(self._scope, meaning)


def _names_in(text: str) -> set[str]:
    node = parse_expression(text)
    return set(filter(None, map(dotted, ast.walk(node)))) - {"self"} if node else set()


def _clues_of(text: str, subjects: Iterable[Subject]) -> frozenset[Clue]:
    """Those of the subjects that an expression reads."""
    names = _names_in(text)
    clues: set[Clue] = set()
    for subject in subjects:
        if subject.name in names:
            clues |= subject.clues - ({Clue.INPUT} if text != subject.name else set())
            if any(f"{subject.name}.{attribute}" in names for attribute in subject.written):
                clues.add(Clue.CHANGED)
    return frozenset(clues)
