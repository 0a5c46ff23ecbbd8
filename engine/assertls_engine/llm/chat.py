"""Lays a prompt out in a model's chat format, so that only the format can yield control tokens."""

import re
from collections.abc import Sequence

# The rest of the model's window is for the answers.
PROMPT_SHARE = 0.7

_MARK = re.compile(r"@@\d+@@")
# Cuts come in steps, so that prompts which differ only at their end still share their start.
_CUT_STEP = 128


def mark(index: int) -> str:
    """Stands in for a turn's text while the chat template is applied."""
    return f"@@{index}@@"


def frames_of(applied: str, count: int) -> list[str]:
    """What the template has put before each of `count` marks, and before the prefill."""
    frames = _MARK.split(applied)
    # A base model, or a format that is not known, gets plain paragraphs.
    return frames if len(frames) == count + 1 else ["", *["\n\n"] * count]


def framed(frames: Sequence[Sequence[int]], texts: Sequence[Sequence[int]], limit: int) -> list[int]:
    """Each frame, then its text. The longest texts lose their middle: the start says what a text is,
    and the end leads on."""
    kept = [list(text) for text in texts]
    room = max(limit - sum(map(len, frames)), 2 * len(kept))
    while sum(map(len, kept)) > room:
        longest = max(kept, key=len)
        count = min(_CUT_STEP, len(longest) // 2)
        start = (len(longest) - count) // 3
        del longest[start : start + count]
    return [token for frame, text in zip(frames, kept, strict=True) for token in (*frame, *text)]
