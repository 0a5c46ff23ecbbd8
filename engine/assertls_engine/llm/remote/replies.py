"""Takes values out of a server's JSON, which may hold anything."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

Value = TypeVar("Value")


class Malformed(Exception):
    """A reply lacks what its API promises. The argument names it."""


@dataclass(frozen=True)
class Step:
    """One token, with the probabilities that the model gave before a grammar ruled anything out."""

    text: str
    probability: float
    likeliest: Mapping[str, float]


def read(reply: object, name: str, kind: type[Value]) -> Value:
    return checked(reply.get(name) if isinstance(reply, dict) else None, name, kind)


def checked(value: object, name: str, kind: type[Value]) -> Value:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise Malformed(name)
    return value


def token_ids(reply: object) -> list[int]:
    return [checked(token, "tokens", int) for token in read(reply, "tokens", list)]


def probability(logarithm: object) -> float:
    # Rounding may take a certain token a little above 0. NaN fails the comparison too.
    if isinstance(logarithm, bool) or not isinstance(logarithm, int | float) or not logarithm <= 1e-3:
        raise Malformed("logprobs")
    # The floor keeps a logarithm of it finite.
    return math.exp(min(0.0, max(logarithm, -200.0)))
