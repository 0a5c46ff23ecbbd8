"""Chooses the functions to mutate: the focal method, and those to which it hands its work."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from assertls_engine.mutate.mutant import Mutant, Subject
from assertls_engine.mutate.operators import Notation, mutants_of

Function = TypeVar("Function")

_DEPTH = 6
_FUNCTIONS = 120


@dataclass(frozen=True)
class Brood:
    """All the mutants of one site. A run tells which of them the test reaches."""

    mutants: tuple[Mutant, ...] = ()
    hazard: str | None = None
    """Why none may run, as in "Store.clear writes files"."""


def brood_of(
    focal: Iterable[Function],
    subject: Callable[[Function], Subject | None],
    callees: Callable[[Function], Iterable[Function]],
    hazard: Callable[[Function], str | None],
    notation: Notation,
) -> Brood:
    """`focal` has the focal method, then what else the test calls.

    `subject` gives None for a function that is not the project's own, or is a test's.
    `hazard` says what a function itself does to the world, as in "it writes files". A mutant elsewhere
    could hand that function another path, so one hazard rules out all of them.
    """
    seen: dict[tuple[str, int], Subject] = {}
    waiting = [(function, min(place, 1)) for place, function in enumerate(focal)]
    for function, distance in waiting:
        found = subject(function) if len(seen) < _FUNCTIONS else None
        if found is not None and (key := (found.document.name, found.node.start_byte)) not in seen:
            if why := hazard(function):
                return Brood(hazard=f"{found.name} {why.removeprefix('it ')}")
            seen[key] = replace(found, distance=distance)
            waiting += [(callee, distance + 1) for callee in callees(function)] if distance < _DEPTH else []
    return Brood(tuple(mutant for each in seen.values() for mutant in mutants_of(each, notation)))
