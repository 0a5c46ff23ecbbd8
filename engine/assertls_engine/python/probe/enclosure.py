"""What surrounds a run that is part of mutation testing."""

from __future__ import annotations

from time import perf_counter

from .channel import Message
from .fence import Fence
from .modules import Modules
from .mutation import Coverage, Mutation


class Enclosure:
    """The request names either a `mutant`, or the `files` whose lines are to be watched."""

    def __init__(self, request: Message, modules: Modules) -> None:
        wanted = request["mutation"]
        self._mutation = Mutation(wanted["mutant"], modules) if "mutant" in wanted else None
        self._fence = Fence(request["scratch"], request["cache"], modules.databases)
        self._coverage = Coverage(wanted["files"]) if "files" in wanted else None
        self._started = perf_counter()

    def outcome(self) -> Message:
        return {
            "seconds": perf_counter() - self._started,
            "fenced": self._fence.tripped,
            "invalid": self._mutation is not None and self._mutation.invalid,
            "lines": self._coverage.lines() if self._coverage else [],
        }
