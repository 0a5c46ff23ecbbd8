"""What the engine answers."""

from dataclasses import dataclass, field
from enum import StrEnum

from assertls_engine.checks import Assertion
from assertls_engine.mutate.mutant import Mutant, Score
from assertls_engine.sites import Site
from assertls_engine.text import Edit

# Below this, ghost text stops at the hole. `python -m bench calibration` shows how often the rest passes.
SURE = 0.75


class Status(StrEnum):
    SKELETON = "skeleton"
    PREDICTED = "predicted"
    OBSERVED = "observed"
    CONFIRMED = "confirmed"
    CONFLICT = "conflict"


@dataclass(frozen=True)
class Evidence:
    source: str
    """One of `code`, `retrieval`, `reasoning`, `judge`, `docs`, `comment`, `run` and `feedback`."""
    value: str
    confidence: float
    note: str = ""


@dataclass(frozen=True)
class Suggestion:
    assertion: Assertion
    status: Status
    confidence: float
    edit: Edit
    """Replaces the site with the assertion."""
    import_edits: tuple[Edit, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    skeleton: Assertion | None = None
    """The same assertion with its value left open, to show in place of an unsure prediction."""
    conflict: str = ""
    """What disagrees with what. Conflicts come in pairs: the intent, then what the run showed."""
    warning: str = ""
    """Why what the run showed looks like a bug, although nobody stated otherwise."""
    killed: tuple[Mutant, ...] | None = None
    """The mutants on which it fails although the rest of the test passes. None if none were run."""

    @property
    def kills(self) -> int | None:
        return None if self.killed is None else len(self.killed)

    @property
    def sure(self) -> bool:
        """Whether the value may be shown unasked, as ghost text."""
        if self.status is Status.PREDICTED:
            return self.confidence >= SURE
        return self.writable

    @property
    def writable(self) -> bool:
        """Whether `fill` may write it."""
        return self.status not in (Status.SKELETON, Status.CONFLICT) and not self.warning


@dataclass(frozen=True)
class Answer:
    site: Site | None
    suggestions: tuple[Suggestion, ...] = ()
    """Best first."""
    notes: tuple[str, ...] = ()
    """Why a value is withheld or nothing is offered, and what ran the test."""
    focal: str | None = None
    """The name of the method under test."""
    timings_ms: dict[str, int] = field(default_factory=dict)
    score: Score | None = None
    """How the test fares against the mutants without these suggestions. None if none were run."""
