"""A test's statements as phrases, through which the shared code compares it with its siblings."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import chain

from assertls_engine.analogy import Script
from assertls_engine.checks import Relation
from assertls_engine.likeness import jaccard
from assertls_engine.memo import memoized
from assertls_engine.phrases import Phrase, phrase_of
from assertls_engine.python.bindings import Role
from assertls_engine.python.code import Code
from assertls_engine.python.forms import is_expectation, is_open
from assertls_engine.python.history import Event, events_of
from assertls_engine.python.outline import Function

_ALIKE = 10
_GIVING = (Role.VALUE, Role.CONTEXT, Role.ELEMENT)


@dataclass(frozen=True)
class Scripts:
    own: Script
    """The test itself, up to the site."""
    alike: Sequence[Script]
    shapes: Counter[tuple[str, ...]]
    """The number of siblings that assert each."""
    members: Counter[str]


@dataclass(frozen=True)
class Reading:
    phrases: tuple[Phrase, ...]
    shapes: frozenset[tuple[str, ...]]
    members: frozenset[str]


def scripts_of(test: Function, events: Sequence[Event], siblings: Sequence[Function]) -> Scripts:
    readings = [(each, reading) for each in siblings if (reading := reading_of(each.code)).shapes]
    scripts = (
        Script(each.name, it.phrases, jaccard(test.code.words, each.code.words)) for each, it in readings
    )
    return Scripts(
        Script(test.name, _phrases(test.code, events)),
        nlargest(_ALIKE, scripts, key=lambda script: script.likeness),
        Counter(chain.from_iterable(reading.shapes for _, reading in readings)),
        Counter(chain.from_iterable(reading.members for _, reading in readings)),
    )


@memoized(4096)
def reading_of(code: Code) -> Reading:
    phrases = _phrases(code, events_of(code))
    told = [phrase for phrase in phrases if phrase.telling]
    return Reading(phrases, frozenset(each.shape for each in told), frozenset(each.member for each in told))


def _phrases(code: Code, events: Sequence[Event]) -> tuple[Phrase, ...]:
    given = (name for name in code.parameters if name != "self" and not is_expectation(ast.Name(name)))
    parameters = (phrase_of("parameter()").assigning(name) for name in given)
    return (*parameters, *chain.from_iterable(map(_said, events)))


def _said(event: Event) -> Iterator[Phrase]:
    if event.form:
        stated = event.form.relation is not Relation.NOT_NULL and not is_open(event.form)
        telling = stated and bool(event.claim) and "\n" not in event.claim
        yield replace(phrase_of(event.claim), checks=True, telling=telling)
        return
    bound = (each for each in event.statement.bindings if each.role in _GIVING)
    named = [each.name for each in bound if not is_expectation(ast.Name(each.name))]
    if named:
        text = event.statement.text
        phrase = phrase_of(text if event.statement.opens else text.partition("=")[2].strip())
        for name in named:
            phrase = phrase.assigning(name.removeprefix("self."))
        yield phrase
    elif event.acts:
        yield phrase_of(event.statement.text)
