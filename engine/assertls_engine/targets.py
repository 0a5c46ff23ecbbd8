"""What could be asserted at a site, and in which order to offer it."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, StrEnum


class Kind(StrEnum):
    """The shape of a value, as far as the choice of an assertion depends on it."""

    UNKNOWN = "unknown"
    NULL = "null"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    FLOAT = "float"
    DECIMAL = "decimal"
    CHAR = "char"
    STRING = "string"
    BYTES = "bytes"
    ENUM = "enum"
    CLASS = "class"
    ARRAY = "array"
    LIST = "list"
    TUPLE = "tuple"
    SET = "set"
    MAP = "map"
    OPTIONAL = "optional"
    ITERATOR = "iterator"
    OBJECT = "object"
    VOID = "void"


@dataclass(frozen=True)
class ValueType:
    kind: Kind = Kind.UNKNOWN
    name: str = ""
    """The language's own qualified name, such as `long`, `java.lang.Long` or `java.util.List<...>`."""


class Clue(Enum):
    """A reason to think that a target is, or is not, what the author is about to check."""

    RETURNED = "is or comes from the result of the last call"
    CHANGED = "reads state that the last call wrote"
    RECENT = "belongs to an object of the last statement"
    FOCAL = "belongs to the object under test"
    SIMILAR = "is asserted by a similar test at this point"
    TYPE_GUESSED = "has a type that analysis could not find"
    GENERIC = "is something that every object has"
    INPUT = "is a value that the test itself spelled out"
    ASSERTED = "is already asserted and has not changed since"


_WEIGHTS = {
    Clue.RETURNED: 4.0,
    Clue.CHANGED: 3.5,
    Clue.RECENT: 2.0,
    Clue.FOCAL: 1.0,
    Clue.SIMILAR: 2.0,
    Clue.TYPE_GUESSED: -0.5,
    Clue.GENERIC: -3.0,
    Clue.INPUT: -6.0,
    Clue.ASSERTED: -20.0,
}
# A value without a literal can only be checked weakly, so its properties go first.
_OPAQUE = frozenset({Kind.OBJECT, Kind.ITERATOR})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_FILLER = frozenset({"a", "an", "the", "get", "is", "to", "of", "test", "should", "self", "this"})


@dataclass(frozen=True)
class Target:
    actual: str
    """The expression, as source that is valid at the site."""
    type: ValueType = ValueType()
    written: bool = False
    """The user wrote it, so a run evaluates it even if it has an effect."""
    pure: bool = True
    """Evaluating it changes nothing. Only an expression that the user wrote, or a path on it, is not."""
    clues: frozenset[Clue] = frozenset()
    depth: int = 0
    """The number of steps from its variable."""
    siblings: int = 0
    """The number of other tests of the file that assert the same path."""
    external: bool = False
    """A member of a library type that is not a known accessor: the model says if it is worth checking."""


def rank(targets: Iterable[Target], test_name: str) -> list[Target]:
    """Best first, without repeats. Equal scores keep their order, so give the most recent first."""
    merged: dict[str, Target] = {}
    for target in targets:
        first = merged.get(target.actual, target)
        merged[target.actual] = replace(
            first, clues=first.clues | target.clues, siblings=max(first.siblings, target.siblings)
        )
    topic = words_of(test_name)
    return sorted(merged.values(), key=lambda target: -_score(target, topic))


def words_of(text: str) -> set[str]:
    """The telling words of identifiers or prose, in lower case and without a plural's `s`."""
    words = {word.lower() for word in _WORD.findall(text)} - _FILLER
    return {word.removesuffix("s") if len(word) > 3 else word for word in words}


def _score(target: Target, topic: set[str]) -> float:
    return (
        sum(_WEIGHTS[clue] for clue in target.clues)
        + 0.8 * math.log1p(target.siblings)
        + 0.7 * min(2, len(topic & words_of(target.actual)))
        - 0.6 * target.depth
        - 4.0 * (target.type.kind in _OPAQUE)
        - 1.0 * target.external
    )
