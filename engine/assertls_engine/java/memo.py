"""A bounded cache for facts about a piece of source, which outlive the edits elsewhere in its file."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Fact = TypeVar("Fact")


class Memo(Generic[Fact]):
    """Unlike `lru_cache` it can compute from a syntax node without keeping the node's tree alive."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._young: dict[Hashable, Fact] = {}
        self._old: dict[Hashable, Fact] = {}

    def get(self, key: Hashable, compute: Callable[..., Fact], *arguments: object) -> Fact:
        young, old = self._young, self._old
        if key in young:
            return young[key]
        fact = old[key] if key in old else compute(*arguments)
        if len(young) >= self._size:
            self._old, self._young = young, {}
        self._young[key] = fact
        return fact
