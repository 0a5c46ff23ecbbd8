"""The findings that take a run of a test: stale assertions, conflicts, and tests that kill nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assertls_engine.candidate import Candidate
from assertls_engine.check.flaws import Flaw, Rule
from assertls_engine.check.survey import Fix, Survey
from assertls_engine.document import Document
from assertls_engine.expect import Expectations
from assertls_engine.job import Job
from assertls_engine.language import Scene
from assertls_engine.mutate.strengthen import strengthen
from assertls_engine.observe.experiment import Experiment
from assertls_engine.observe.run import Verdict
from assertls_engine.options import Effort
from assertls_engine.plurals import plural
from assertls_engine.reconcile import reconcile
from assertls_engine.sites import SiteKind
from assertls_engine.suggest import Pipeline
from assertls_engine.suggestion import Status, Suggestion
from assertls_engine.text import quoted
from assertls_engine.verify import refuse_if_never
from assertls_engine.workspace import Workspace

_MESSAGE = 200
# How every runner opens the report of a failure.
_THE_TEST = re.compile(r"\Athe test\b", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    flaws: Sequence[Flaw] = ()
    notes: Sequence[str] = ()


def trial(workspace: Workspace, document: Document, survey: Survey, job: Job, *, mutate: bool) -> Trial:
    """Runs the project's code, and asks no model. Raises `AssertlsError` if the test cannot be built."""
    refuse_if_never(workspace.options)
    if survey.skipped:
        return Trial()
    run = _Run(workspace, document, survey, job)
    flaws = list(run.flaws())
    notes = [_THE_TEST.sub(survey.test.name, run.failure)] if run.failure else []
    if mutate and not (flaws or notes or survey.test.placeholders):
        return _mutated(workspace, document, survey, job)
    return Trial(flaws, notes)


class _Run:
    def __init__(self, workspace: Workspace, document: Document, survey: Survey, job: Job) -> None:
        self._workspace = workspace
        self._document = document
        self._survey = survey
        self._job = job
        self._project = workspace.project(document)
        self.failure = ""

    def flaws(self) -> Iterator[Flaw]:
        scenes = self._scenes()
        if not scenes:
            return
        # One run tries every assertion, and for most tests that is all.
        experiment = Experiment(self._project.runner(self._document), self._document, scenes, self._job)
        results = experiment.run(())
        self.failure = experiment.last.failure
        verdicts = {
            scene.site: experiment.overall(tried[0])
            for scene in scenes
            if scene.existing is not None and (tried := results[scene.site].verdicts) and tried[0]
        }
        passing = [scene for scene in scenes if scene.site in verdicts and verdicts[scene.site].passed]
        for scene in passing:
            yield from self._against_documentation(experiment, scene)
        asked = [s for s in scenes if s.existing is None or (s.site in verdicts and s not in passing)]
        if asked:
            pipeline = Pipeline(self._workspace, self._document, asked, Effort.INSTANT, self._job, run=True)
            for scene in asked:
                yield from self._judged(
                    scene, pipeline.answer(scene, 1).suggestions, verdicts.get(scene.site)
                )

    def _scenes(self) -> list[Scene]:
        survey, test = self._survey, self._survey.test
        starts = (survey.origin + claim.span.start for claim in survey.claims if not claim.guarded)
        found = filter(None, (self._project.scene_at(self._document, start) for start in starts))
        scenes = [scene for scene in found if scene.site.kind is SiteKind.EXISTING and scene.existing]
        offsets = [span.start for span in test.placeholders] or [test.name_span.start] * survey.unchecked
        scenes += filter(None, (self._project.scene_at(self._document, offset) for offset in offsets))
        return list({scene.site.span: scene for scene in scenes}.values())

    def _against_documentation(self, experiment: Experiment, scene: Scene) -> Iterator[Flaw]:
        """A passing assertion may have pinned the very bug that an example in the docs rules out."""
        target = scene.targets[0] if scene.targets else None
        if scene.existing is None or target is None or scene.documented(target) is None:
            return
        model = Expectations(self._workspace.predictor, Effort.INSTANT, self._job)
        stated = model.expected(scene, target, Effort.INSTANT)
        sides = reconcile(experiment, scene, stated, Candidate(scene.existing, Status.OBSERVED))
        if sides[0].conflict:
            yield self._conflict(scene, [sides[0].suggestion(self._document, scene, scene.site)])

    def _judged(
        self, scene: Scene, suggestions: Sequence[Suggestion], verdict: Verdict | None
    ) -> Iterator[Flaw]:
        if sides := [each for each in suggestions if each.conflict]:
            yield self._conflict(scene, sides)
        elif verdict is not None:
            repairs = tuple(_fix("Repair it", each) for each in suggestions[:1] if each.writable)
            message = " ".join(verdict.message.split())
            message = message if len(message) <= _MESSAGE else f"{message[:_MESSAGE]}..."
            yield Flaw(
                Rule.STALE, scene.site.span, f"The assertion fails: {message}", self._survey.test, repairs
            )

    def _conflict(self, scene: Scene, sides: Sequence[Suggestion]) -> Flaw:
        test, site = self._survey.test, scene.site
        fixes = tuple(
            _fix(title, side)
            for title, side in zip(("Assert the intent", "Assert what ran"), sides, strict=False)
            if side.edit.text != self._document.text(side.edit.span)
        )
        span = test.name_span if site.kind is SiteKind.MISSING else site.span
        return Flaw(Rule.CONFLICT, span, sides[0].conflict, test, fixes)


def _mutated(workspace: Workspace, document: Document, survey: Survey, job: Job) -> Trial:
    test = survey.test
    found = strengthen(workspace, document, test, Effort.INSTANT, job)
    score = found.score
    if score is None or not score.total:
        return Trial(notes=[f"{test.name} was not mutated. {' '.join(found.notes)}"])
    if score.noticed or not score.survived:
        return Trial()
    suggestions = [each for answer in found.answers for each in answer.suggestions]
    # The example should be one that the fix then kills.
    survivor = min(
        score.survived, key=lambda mutant: not any(mutant in (s.killed or ()) for s in suggestions)
    )
    total = plural(score.total, "mutant")
    blind = (
        f"{test.name} has no assertion to notice any of {total}"
        if survey.unchecked
        else f"The assertions of {test.name} notice none of {total}"
    )
    added = " and ".join(quoted(each.assertion.text) for each in suggestions)
    fixes = (Fix(f"Add {added}", found.edits),) if added else ()
    message = f"{blind}. One that survives: {survivor.description}."
    return Trial([Flaw(Rule.KILLS_NOTHING, test.name_span, message, test, fixes)])


def _fix(title: str, suggestion: Suggestion) -> Fix:
    return Fix(f"{title}: {quoted(suggestion.assertion.text)}", (*suggestion.import_edits, suggestion.edit))
