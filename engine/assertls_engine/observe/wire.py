"""Decodes a probe's report. The probes of all languages write the same JSON.

    report   {"steps": [{"readings": [[reading...]...], "verdicts": [[verdict...]...]}...],
              "failure": text, "refuted": bool, "stopped": text, "failed_lines": [line...],
              "effects": [[action, subject]...], "reads": [read...], "files": [path...]}
    reading  a value, {"thrown": type, "message": text, "suspicious": bool} or
             {"unreadable": reason, "stopped": bool}
    value    the fields of `Value` by name; `kind` is a `Kind`'s text
    verdict  the fields of `Verdict` by name
    read     the fields of `Read` by name
    files    those that the run has opened to read, but for code

A field that has a default may be left out.
"""

from assertls_engine.observe.run import Reading, Run, StepResult, Thrown, Unreadable, Value, Verdict
from assertls_engine.observe.trace import Action, Effect, Read, Source, Trace
from assertls_engine.observe.volatile import Surroundings, volatility
from assertls_engine.process import Message
from assertls_engine.targets import Kind

_TEXTUAL = frozenset({Kind.STRING, Kind.BYTES, Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL, Kind.OBJECT})


def decode_run(report: Message, environment: str, surroundings: Surroundings) -> Run:
    """The run, with every value whose text looks unstable marked, and every container of one."""
    steps = tuple(
        StepResult(
            tuple(tuple(_reading(one, surroundings) for one in look) for look in step.get("readings", ())),
            tuple(tuple(_verdict(one) for one in trial) for trial in step.get("verdicts", ())),
        )
        for step in report["steps"]
    )
    return Run(
        steps,
        report.get("failure", ""),
        environment,
        report.get("refuted", False),
        _trace(report),
        report.get("stopped") or "",
        tuple(report.get("failed_lines", ())),
    )


def _trace(report: Message) -> Trace:
    return Trace(
        frozenset(Effect(Action(action), subject) for action, subject in report.get("effects", ())),
        frozenset(Read(**{**read, "source": Source(read["source"])}) for read in report.get("reads", ())),
    )


def _reading(data: Message, surroundings: Surroundings) -> Reading:
    if "thrown" in data:
        return Thrown(data["thrown"], data.get("message", ""), data.get("suspicious", False))
    if "unreadable" in data:
        return Unreadable(data["unreadable"], data.get("stopped", False))
    return _value(data, surroundings)


def _value(data: Message, surroundings: Surroundings) -> Value:
    kind = Kind(data["kind"])
    text = data.get("text", "")
    items = tuple(_value(item, surroundings) for item in data.get("items", ()))
    unstable = (
        data.get("unstable")
        or (kind in _TEXTUAL and volatility(text, surroundings))
        or next((item.unstable for item in items if item.unstable), "")
    )
    return Value(
        kind,
        type=data.get("type", ""),
        text=text,
        items=items,
        size=data.get("size"),
        cut=data.get("cut", False) or any(item.cut for item in items),
        unstable=unstable,
        declared=data.get("declared", ""),
        names=tuple(data.get("names", ())),
        members=tuple(data.get("members", ())),
    )


def _verdict(data: Message) -> Verdict:
    return Verdict(
        data["passed"],
        data.get("message", ""),
        data.get("broken", False),
        data.get("stopped", False),
        data.get("repetition", 0),
    )
