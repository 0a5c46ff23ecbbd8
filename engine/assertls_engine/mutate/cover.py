"""The fewest sets that cover all that any of them covers."""

import math
from collections.abc import Hashable, Mapping
from collections.abc import Set as AbstractSet
from itertools import combinations
from typing import TypeVar

Key = TypeVar("Key")

_TRIES = 20_000


def smallest_cover(sets: Mapping[Key, AbstractSet[Hashable]]) -> list[Key]:
    """In the order given, which also settles ties. It is the smallest unless the choices are too many."""
    keys = _undominated(sets)
    whole = _union(sets, keys)
    chosen: list[Key] = []
    while left := whole - _union(sets, chosen):
        chosen.append(max(keys, key=lambda key: len(left & sets[key])))
    # The largest set first can be a wrong start.
    for size in range(len(chosen) - 1, 1, -1):
        if math.comb(len(keys), size) <= _TRIES:
            fewer = (list(some) for some in combinations(keys, size) if _union(sets, list(some)) == whole)
            chosen = next(fewer, chosen)
    for key in reversed(chosen):
        if _union(sets, [other for other in chosen if other != key]) == whole:
            chosen.remove(key)
    return [key for key in keys if key in chosen]


def _undominated(sets: Mapping[Key, AbstractSet[Hashable]]) -> list[Key]:
    first: dict[frozenset[Hashable], Key] = {}
    for key, items in sets.items():
        first.setdefault(frozenset(items), key)
    return [key for items, key in first.items() if items and not any(items < other for other in first)]


def _union(sets: Mapping[Key, AbstractSet[Hashable]], keys: list[Key]) -> set[Hashable]:
    return set().union(*(sets[key] for key in keys))
