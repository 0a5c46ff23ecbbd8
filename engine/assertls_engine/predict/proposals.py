"""Whole assertions in the model's own words, prompted as CLAP does it, and its feedback round."""

from collections.abc import Sequence

from assertls_engine.job import Job
from assertls_engine.llm.model import Model
from assertls_engine.llm.requests import Sampling
from assertls_engine.options import Effort
from assertls_engine.predict.perspectives import ANY_LINE, SAMPLES
from assertls_engine.predict.prompting import clip, one_line, prompt
from assertls_engine.predict.question import Context, Prediction
from assertls_engine.predict.reasoning import sentence
from assertls_engine.predict.retrieval import namesake
from assertls_engine.suggestion import Evidence
from assertls_prompts import Prompt

_LINE_TOKENS = 64
_RECENT, _MESSAGE = 300, 500
_FAILURES = 3


def propose(
    model: Model, context: Context, opening: str, words: str, effort: Effort, job: Job
) -> list[Prediction]:
    request = _request(context, words)
    if effort is not Effort.FULL:
        return _lines(model, prompt("propose", context, **request, plan=""), opening, 1, "code", "", job)
    # The author's words are a better plan than any that the model would make.
    plan = "" if words else sentence(model, prompt("plan", context, **request), job)
    text = prompt("propose", context, **request, plan=plan)
    return _lines(model, text, opening, SAMPLES, "reasoning" if plan else "code", plan, job)


def mend(
    model: Model, context: Context, opening: str, words: str, failures: Sequence[tuple[str, str]], job: Job
) -> list[Prediction]:
    told = [(clip(text, _MESSAGE, head=0.7), clip(message, _MESSAGE, head=0.7)) for text, message in failures]
    text = prompt("feedback", context, **_request(context, words), failures=told[-_FAILURES:])
    note = f"After: {one_line(told[-1][1])}" if told else ""
    failed = {assertion.strip() for assertion, _ in failures}
    mended = _lines(model, text, opening, SAMPLES, "feedback", note, job)
    return [prediction for prediction in mended if prediction.value not in failed]


def _request(context: Context, words: str) -> dict[str, object]:
    recent = clip(context.prefix, _RECENT, head=0.0).removeprefix("...\n")
    return {"example": namesake(context), "words": one_line(words), "recent": recent}


def _lines(
    model: Model, text: Prompt, opening: str, count: int, source: str, note: str, job: Job
) -> list[Prediction]:
    # What the user has typed may run over several lines.
    head, newline, last = opening.rpartition("\n")
    request = Sampling(text.extended(head + newline), ANY_LINE, "\n", last, count, _LINE_TOKENS)
    (samples,) = model.sample([request], job)
    lines: dict[str, Prediction] = {}
    for sample in sorted(samples, key=lambda sample: sample.mean, reverse=True):
        line = head + newline + sample.text
        if sample.finished and len(line) > len(opening):
            lines.setdefault(
                line, Prediction(line, sample.joint, (Evidence(source, line, sample.joint, note),))
            )
    return list(lines.values())
