"""Chooses the functions to mutate: the focal method, and those to which it hands its work."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from assertls_engine.mutate.mutant import Mutant, Subject
from assertls_engine.mutate.operators import Notation, mutants_of

Function = TypeVar("Function")

_DEPTH = 6
_FUNCTIONS = 120


def mutants_around(
    focal: Iterable[Function],
    subject: Callable[[Function], Subject | None],
    callees: Callable[[Function], Iterable[Function]],
    notation: Notation,
) -> tuple[Mutant, ...]:
    """`focal` has the focal method, then what else the test calls.

    `subject` gives None for a function that is not the project's own, or is a test's.
    A run tells which of the mutants the test reaches.
    """
    seen: dict[tuple[str, int], Subject] = {}
    waiting = [(function, min(place, 1)) for place, function in enumerate(focal)]
    for function, distance in waiting:
        found = subject(function) if len(seen) < _FUNCTIONS else None
        if found is not None and (key := (found.document.name, found.node.start_byte)) not in seen:
            seen[key] = replace(found, distance=distance)
            waiting += [(callee, distance + 1) for callee in callees(function)] if distance < _DEPTH else []
    return tuple(mutant for each in seen.values() for mutant in mutants_of(each, notation))
