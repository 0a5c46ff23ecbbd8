"""Fills every open site of a document, test by test."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.job import Job
from assertls_engine.language import Project, Scene
from assertls_engine.options import Effort
from assertls_engine.sites import Site, SiteKind, TestCase
from assertls_engine.suggest import SHOWN, Pipeline
from assertls_engine.suggestion import Answer, Suggestion
from assertls_engine.targets import Clue
from assertls_engine.text import Edit, Span, decode
from assertls_engine.workspace import Workspace

_SMALL_SET = 3
_TELLING = frozenset({Clue.RETURNED, Clue.CHANGED})


@dataclass(frozen=True)
class Outcome:
    site: Site
    answer: Answer
    written: tuple[Suggestion, ...] = ()
    """Empty if the site stays as it is; the answer's notes then say why."""
    broken: bool = False
    """The test could not be built or run."""


@dataclass(frozen=True)
class Filling:
    edits: tuple[Edit, ...]
    outcomes: tuple[Outcome, ...]


def fill(
    workspace: Workspace,
    document: Document,
    effort: Effort,
    job: Job,
    run: bool = False,
    missing: bool = False,
    within: Span | None = None,
) -> Filling:
    """Fills the placeholders, and with `missing` the tests without an assertion too.

    With `within`, only the tests that overlap that span are filled.
    """
    project = workspace.project(document)
    outcomes: list[Outcome] = []
    scenes: list[Scene] = []
    for test in project.tests(document):
        if within is None or (test.span.start <= within.end and within.start <= test.span.end):
            job.check()
            if found := _open_sites(project, document, test, missing):
                scenes = found
                outcomes += _fill_test(workspace, document, scenes, effort, job, run)
    filled = [outcome for outcome in outcomes if outcome.written]
    edits = [
        outcome.site.edit(document, [suggestion.assertion.text for suggestion in outcome.written])
        for outcome in filled
    ]
    imports = {line for outcome in filled for each in outcome.written for line in each.assertion.imports}
    import_edits = scenes[0].import_edits(sorted(imports)) if imports else ()
    return Filling((*import_edits, *edits), tuple(outcomes))


def _open_sites(project: Project, document: Document, test: TestCase, missing: bool) -> list[Scene]:
    offsets = [span.start for span in test.placeholders]
    if missing and not offsets and not test.asserts:
        offsets = [test.name_span.start]
    scenes = filter(None, (project.scene_at(document, offset) for offset in offsets))
    return list({scene.site.span: scene for scene in scenes}.values())


def _fill_test(
    workspace: Workspace, document: Document, scenes: Sequence[Scene], effort: Effort, job: Job, run: bool
) -> list[Outcome]:
    try:
        pipeline = Pipeline(workspace, document, scenes, effort, job, run=run)
        outcomes: list[Outcome] = []
        # Sites that say what they check go first, so that the free ones can choose something else.
        for scene in sorted(scenes, key=lambda scene: scene.site.kind is SiteKind.WHOLE):
            outcomes.append(_fill_site(pipeline, document, scene, outcomes))
    except AssertlsError as error:
        return [Outcome(each.site, Answer(each.site, notes=(str(error),)), broken=True) for each in scenes]
    return sorted(outcomes, key=lambda outcome: outcome.site.span)


def _fill_site(pipeline: Pipeline, document: Document, scene: Scene, done: Sequence[Outcome]) -> Outcome:
    taken = {
        suggestion.assertion.actual
        for outcome in done
        for suggestion in outcome.answer.suggestions[:1]
        if _adjacent(document, outcome.site, scene.site)
    }
    wanted = SHOWN if scene.site.kind is SiteKind.MISSING else 1
    answer = pipeline.answer(scene, wanted, taken)
    site = answer.site or scene.site
    if any(suggestion.conflict for suggestion in answer.suggestions):
        return Outcome(site, answer)
    if not answer.suggestions or not answer.suggestions[0].writable:
        return Outcome(site, answer)
    written = [answer.suggestions[0]]
    for other in answer.suggestions[1:]:
        if other.writable and _telling(other) and not any(_overlap(other, each) for each in written):
            written.append(other)
    chosen = tuple(written[:_SMALL_SET])
    return Outcome(site, replace(answer, suggestions=chosen), chosen)


def _adjacent(document: Document, one: Site, other: Site) -> bool:
    """Whether two sites see the same state: only placeholders, comments and assertions lie between."""
    first, second = sorted((one.span, other.span))
    between = bytearray(document.data[first.end : second.start])
    for span in one.test.placeholders:
        if Span(first.end, second.start).covers(span):
            between[span.start - first.end : span.end - first.end] = b" " * (span.end - span.start)
    inert = (document.syntax.comment, "assert", "self.assert")
    return all(line.strip().startswith(inert) for line in decode(bytes(between)).splitlines() if line.strip())


def _telling(suggestion: Suggestion) -> bool:
    check = suggestion.assertion.check
    clues = check.target.clues if check and not check.relation.weak else frozenset()
    return bool(clues & _TELLING) and Clue.GENERIC not in clues


def _overlap(one: Suggestion, other: Suggestion) -> bool:
    """Whether one is about a part of the other's value, as `len(items)` is of `items`."""
    whole, part = sorted((one.assertion.actual, other.assertion.actual), key=len)
    return bool(re.search(rf"(?<![\w.]){re.escape(whole)}(?!\w)", part))
