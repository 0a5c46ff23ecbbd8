"""What a model is asked, and what it answers. These cross the process boundary as JSON."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assertls_prompts import Prompt

TEMPERATURE = 0.8
TOP = 40
"""A random token is drawn from so many of the likeliest."""


@dataclass(frozen=True)
class Sampling:
    """Asks for continuations of a prompt. The first is the greedy one."""

    prompt: Prompt
    grammar: str
    """GBNF whose rule `value` a continuation must match."""
    close: str
    """What follows the value and so ends it."""
    typed: str = ""
    """The start of the value, which is not part of the prompt."""
    count: int = 1
    limit: int = 96
    """The most tokens that one continuation may take."""


@dataclass(frozen=True)
class Sample:
    text: str
    """The value, with its typed start and without its close."""
    probabilities: Sequence[float]
    """Of each token, as the model gave them before the grammar ruled anything out."""
    finished: bool

    @property
    def mean(self) -> float:
        return sum(self.probabilities) / len(self.probabilities)

    @property
    def joint(self) -> float:
        return math.prod(self.probabilities)


@dataclass(frozen=True)
class Choice:
    """Asks how likely each of some texts is to come after a prompt."""

    prompt: Prompt
    options: Sequence[str]
