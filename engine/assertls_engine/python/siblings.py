"""What the other tests of a file assert, and how they write it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from assertls_engine.likeness import jaccard
from assertls_engine.python.code import Code
from assertls_engine.python.forms import is_open
from assertls_engine.python.history import Event, events_of, last_action
from assertls_engine.python.index import Index
from assertls_engine.python.outline import Function
from assertls_engine.python.scope import Scope
from assertls_engine.python.syntax import free_names, last_name

# Tests further away than this say little, and would make a long file slow.
_NEAREST = 80
_MAX_LENGTH = 80
# A precedent counts by a high power of its likeness, so that one close test outweighs many distant ones.
_SHARPNESS = 6
_ALIKE = 0.3
_OUT_OF_TURN = 0.05
_WORD = re.compile(r"\w+")
_NOT_PATHS = (ast.BoolOp, ast.Lambda, ast.IfExp, ast.List, ast.Dict, ast.Set)


@dataclass(frozen=True)
class Precedent:
    """One assertion of a test, with what led up to it."""

    actual: str
    literals: frozenset[str]
    """The words of the strings in it."""
    origins: tuple[tuple[str, str], ...]
    """For each local in it, the name of the call that made it."""
    action: frozenset[str]
    """The words of the last action above it."""
    previous: str
    """What the assertion just above it is about; empty if it follows an action."""


@dataclass
class Loan:
    """A path that other tests assert, in this test's names."""

    actual: str
    users: set[Function] = field(default_factory=set)
    fit: float = 0.0
    foreign: bool = False
    """It holds a string that this test does not."""

    @property
    def close(self) -> bool:
        """Whether it comes from much the same situation."""
        return self.fit > _ALIKE**_SHARPNESS


def loans(scope: Scope, events: Sequence[Event], siblings: Sequence[Function]) -> list[Loan]:
    """What the siblings assert after `events` like these, the most likely first."""
    if scope.function is None:
        return []
    code, action = scope.function.code, last_action(events)
    origins = {name: _origin_of(code, name, scope.position) for name in scope.variables}
    previous = events[-1].actual if events else ""
    done = {event.actual for event in events if action is None or event.at > action.at}
    found: dict[str, Loan] = {}
    for sibling in siblings:
        alike = jaccard(code.words, sibling.code.words)
        for precedent in precedents_of(sibling.code):
            text, before = _translated(precedent, origins)
            if text and text not in done:
                loan = found.get(text) or found.setdefault(text, Loan(text))
                loan.users.add(sibling)
                loan.foreign |= not precedent.literals <= code.words
                fit = (alike + jaccard(precedent.action, action.words if action else frozenset())) / 2
                loan.fit += fit**_SHARPNESS * (1.0 if before == previous else _OUT_OF_TURN)
    return sorted(found.values(), key=lambda loan: -loan.fit / (1 + loan.foreign))


def siblings_of(index: Index, test: Function) -> list[Function]:
    """The nearest other tests of the file, nearest first."""
    functions = test.module.all_functions
    named = [each for each in functions if each is test or index.conventions.names_function(each.name)]
    here = named.index(test)
    places = sorted(
        range(max(0, here - _NEAREST), min(len(named), here + _NEAREST)), key=lambda at: abs(at - here)
    )
    return [named[at] for at in places[1 : 1 + _NEAREST]]


@lru_cache(maxsize=4096)
def precedents_of(code: Code) -> tuple[Precedent, ...]:
    return tuple(_precedents(code))


def _translated(precedent: Precedent, origins: dict[str, str]) -> tuple[str, str]:
    """Its expression and the one before it, in this test's names. Empty if a variable has no counterpart."""
    text, previous = precedent.actual, precedent.previous
    for name, origin in precedent.origins:
        if origins.get(name) != origin:
            twin = next((each for each in origins if origins[each] == origin), name)
            if twin not in origins:
                return "", ""
            if twin != name:
                text, previous = _renamed(text, name, twin), _renamed(previous, name, twin)
    return text, previous


def _origin_of(code: Code, name: str, before: int) -> str:
    """The name of the call that gave a local its value; for a parameter its own."""
    earlier = [binding for at, binding in code.bound.get(name, ()) if at < before]
    if not earlier:
        return ""
    binding = earlier[-1]
    return f"{last_name(binding.value) or name}{''.join(f'[{index}]' for index in binding.unpacked)}"


def _renamed(actual: str, old: str, new: str) -> str:
    return re.sub(rf"""(?<![\w.'"]){re.escape(old)}(?![\w'"=])""", new, actual)


def _precedents(code: Code) -> Iterator[Precedent]:
    action: frozenset[str] = frozenset()
    previous = ""
    for event in events_of(code):
        if event.acts:
            action, previous = event.words, ""
        elif event.form and event.form.actual and event.actual:
            names = frozenset(free_names(event.form.actual))
            parts = list(ast.walk(event.form.actual))
            is_path = len(event.actual) <= _MAX_LENGTH and not any(isinstance(p, _NOT_PATHS) for p in parts)
            if names and is_path and not is_open(event.form) and "\n" not in event.actual:
                texts = (
                    p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str | bytes)
                )
                literals = frozenset(word for text in texts for word in _WORD.findall(repr(text).lstrip("b")))
                made = ((name, _origin_of(code, name, event.at)) for name in sorted(names))
                origins = tuple((name, origin) for name, origin in made if origin and name != "self")
                yield Precedent(event.actual, literals, origins, action, previous)
            previous = event.actual
