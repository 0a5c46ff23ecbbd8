"""Compares what a value should be with what it is."""

import re
from dataclasses import replace
from decimal import Decimal

from assertls_engine.candidate import Candidate
from assertls_engine.checks import Assertion, Relation
from assertls_engine.language import Scene
from assertls_engine.observe.experiment import Experiment
from assertls_engine.suggestion import Status
from assertls_engine.targets import Kind

_WHO = {"comment": "The comment", "docs": "The documentation"}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def reconcile(
    experiment: Experiment, scene: Scene, expected: Candidate | None, observed: Candidate
) -> list[Candidate]:
    """One candidate, or the two sides of a conflict with the intent first."""
    if expected is None:
        return [observed]
    evidence = (*expected.evidence, *observed.evidence)
    if _agree(expected.assertion, observed.assertion):
        return [replace(observed, status=Status.CONFIRMED, evidence=evidence, warning="")]
    if expected.intent is None:
        # No model's confidence has been measured to deserve a conflict, so the run simply wins.
        return [replace(observed, evidence=evidence)]
    # Two spellings may mean one value. Only the intent's own assertion, failing, proves a conflict.
    verdict = experiment.verdict(scene, expected.assertion)
    if verdict.broken:
        return [observed]
    if verdict.passed:
        best = expected if observed.weak else observed
        return [replace(best, status=Status.CONFIRMED, confidence=observed.confidence, evidence=evidence)]
    conflict = (
        f'{_WHO[expected.intent.source]} says "{expected.intent.quote}", but '
        f"{_outcome(observed, verdict.message)}. Either the code or that statement is wrong."
    )
    return [
        replace(side, status=Status.CONFLICT, evidence=evidence, conflict=conflict)
        for side in (expected, observed)
    ]


def _agree(expected: Assertion, observed: Assertion) -> bool:
    if expected.text == observed.text:
        return True
    # Decimals of different scale are unequal to the framework, but "30" in prose means 30.00 too.
    if observed.check is None or observed.check.target.type.kind is not Kind.DECIMAL:
        return False
    stated, seen = (_NUMBER.findall(each.expected or "") for each in (expected, observed))
    return len(stated) == len(seen) == 1 and Decimal(stated[0]) == Decimal(seen[0])


def _outcome(observed: Candidate, message: str) -> str:
    assertion = observed.assertion
    if assertion.check is None or observed.weak:
        return f"the run says: {message.rstrip('.')}"
    verb = "throws" if assertion.check.relation is Relation.RAISES else "is"
    return f"in a run `{assertion.actual}` {verb} {assertion.expected}"
