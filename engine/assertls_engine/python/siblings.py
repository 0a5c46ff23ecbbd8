"""What the other tests of a file assert, and how they write it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from assertls_engine.python.code import Code
from assertls_engine.python.forms import is_open
from assertls_engine.python.history import Event, events_of
from assertls_engine.python.index import Index
from assertls_engine.python.outline import Function
from assertls_engine.python.syntax import free_names, last_name

# Tests further away than this say little, and would make a long file slow.
_NEAREST = 80
_MAX_LENGTH = 80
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


def origin_of(code: Code, name: str, before: int) -> str:
    """The name of the call that gave a local its value; for a parameter its own."""
    earlier = [binding for at, binding in code.bound.get(name, ()) if at < before]
    if not earlier:
        return ""
    binding = earlier[-1]
    return f"{last_name(binding.value) or name}{''.join(f'[{index}]' for index in binding.unpacked)}"


def renamed(actual: str, old: str, new: str) -> str:
    return re.sub(rf"""(?<![\w.'"]){re.escape(old)}(?![\w'"=])""", new, actual)


def similarity(first: frozenset[str], second: frozenset[str]) -> float:
    """The Jaccard index."""
    shared = len(first & second)
    return shared / max(len(first) + len(second) - shared, 1)


def last_action(events: Sequence[Event]) -> Event | None:
    return next((event for event in reversed(events) if event.acts), None)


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
                made = ((name, origin_of(code, name, event.at)) for name in sorted(names))
                origins = tuple((name, origin) for name, origin in made if origin and name != "self")
                yield Precedent(event.actual, literals, origins, action, previous)
            previous = event.actual
