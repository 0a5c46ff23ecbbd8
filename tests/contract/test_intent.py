"""A test's own `expected` states intent in both languages."""

import pytest

from assertls_engine.job import Job
from assertls_engine.options import Effort
from assertls_engine.suggest import suggest


@pytest.fixture
def ask(workspace, shop):
    def ask(name, value, actual, *later, run=True):
        stated = (f"int {name} = {value};", f"{name} = {value}")
        document, offset = shop.document([stated, f"{actual} == $0<exp>", *later])
        workspace.open(document)
        answer = suggest(workspace, document, offset, Effort.QUICK, Job(), run=run)
        return [(each.status, each.assertion.expected) for each in answer.suggestions]

    return ask


def test_a_run_that_contradicts_it_is_a_conflict(ask):
    assert ask("expected", 11, "Cart.half(21)") == [("conflict", "expected"), ("conflict", "10")]
    assert ask("expected", 10, "Cart.half(21)") == [("confirmed", "expected")]


def test_not_where_it_may_be_meant_for_something_else(ask):
    skeleton = [("skeleton", None)]
    assert ask("expectedSize", 11, "Cart.half(21)", run=False) == skeleton
    assert ask("expected", 11, "Cart.half(expected)", run=False) == skeleton
    assert ask("expected", 11, "Cart.half(21)", "Cart.half(22) == expected", run=False) == skeleton
