"""The length of a text is as unstable as the text, which the number alone does not show."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assertls_engine.observe.run import Run, Step, StepResult, Value
from assertls_engine.targets import Kind, Target

_LENGTH = re.compile(r"len\((\w+)\)")


def with_measured(step: Step) -> Step:
    """The step with a further look, after its own, at each variable whose length it reads."""
    return replace(step, looks=(*step.looks, *map(Target, _measured(step).values())))


def without_measured(run: Run, steps: Sequence[Step]) -> Run:
    """The run as the original `steps` would have given it, with such lengths marked."""
    return replace(run, steps=tuple(map(_marked, run.steps, steps)))


def _measured(step: Step) -> dict[int, str]:
    found = (_LENGTH.fullmatch(look.actual) for look in step.looks)
    return {place: match[1] for place, match in enumerate(found) if match}


def _marked(result: StepResult, step: Step) -> StepResult:
    readings = list(result.readings[: len(step.looks)])
    for place, rows in zip(_measured(step), result.readings[len(step.looks) :], strict=True):
        texts = (row for row in rows if isinstance(row, Value) and row.kind in (Kind.STRING, Kind.BYTES))
        if why := next((text.unstable for text in texts if text.unstable), ""):
            lengths = readings[place]
            readings[place] = tuple(
                replace(row, unstable=why) if isinstance(row, Value) else row for row in lengths
            )
    return replace(result, readings=tuple(readings))
