"""The running half of the pipeline, for the sites of one test."""

from collections.abc import Sequence
from dataclasses import replace

from assertls_engine.candidate import Candidate
from assertls_engine.checks import Assertion, Relation
from assertls_engine.document import Document
from assertls_engine.expect import Expectations
from assertls_engine.language import Project, Scene
from assertls_engine.observe.experiment import Experiment
from assertls_engine.observe.feedback import settle
from assertls_engine.observe.observe import Observation, observe
from assertls_engine.observe.run import Verdict
from assertls_engine.reconcile import reconcile
from assertls_engine.sites import Site, SiteKind
from assertls_engine.suggestion import Answer, Evidence, Status
from assertls_engine.targets import Target
from assertls_engine.text import Span


class Verifier:
    def __init__(self, project: Project, document: Document, scenes: Sequence[Scene], model: Expectations):
        self._project = project
        self._document = document
        self._model = model
        self._experiment = _experiment(project, document, scenes, model)
        self._observations: dict[Site, Observation] = {}
        self._existing: dict[Site, Verdict] = {}

    def observe(self, asked: Sequence[tuple[Scene, Sequence[Target]]], wanted: int) -> None:
        for scene, _ in asked:
            self._observations[scene.site] = Observation(scene)
            if scene.existing is not None:
                self._existing[scene.site] = self._experiment.verdict(scene, scene.existing, second=False)
        passing = {site for site, verdict in self._existing.items() if verdict.passed}
        open_ = [(scene, targets) for scene, targets in asked if scene.site not in passing]
        self._observations.update(observe(self._experiment, open_, wanted))

    def observation(self, scene: Scene) -> Observation:
        return self._observations[scene.site]

    def still_passing(self, scene: Scene) -> Candidate | None:
        """An existing assertion that needs no repair."""
        if scene.existing is None or not self._existing[scene.site].passed:
            return None
        self._model.notes.append("The assertion passes.")
        evidence = Evidence("run", scene.existing.expected or "", 1.0, self._experiment.last.environment)
        return Candidate(scene.existing, Status.CONFIRMED, 1.0, (evidence,))

    def reconciled(self, scene: Scene, expected: Candidate | None, observed: Candidate) -> list[Candidate]:
        return reconcile(self._experiment, scene, expected, observed)

    def settled(self, scene: Scene, proposals: Sequence[Candidate]) -> list[Candidate]:
        """Runs the model's `proposals`, or else asks it about a value that printing did not settle."""
        if proposals:
            settled = settle(self._experiment, self._model, scene, scene.site.words, proposals)
            return [settled] if settled else []
        seen = next(iter(self.observation(scene).sightings), None)
        if seen is None or not seen.target.written or not (seen.opaque or seen.varying):
            return []
        if not self._model.can_infer():
            return []

        def fits(assertion: Assertion) -> bool:
            weak = assertion.check is not None and assertion.check.relation.weak
            return seen.target.actual in assertion.text and not weak

        words = f"the value of {seen.target.actual}"
        # The first row's assertion fails on another row, and that message is the model's first lead.
        first_row = scene.render(seen.varying) if seen.varying else None
        first = [Candidate(first_row, Status.PREDICTED)] if first_row else self._model.proposed(scene, words)
        settled = settle(self._experiment, self._model, scene, words, first, fits)
        return [settled] if settled else []

    def thrown_above(self, scene: Scene) -> Answer | None:
        """If the bare call just above the site throws, the assertion of that in place of both."""
        site = scene.site
        if not self.observation(scene).unreached or site.kind not in (SiteKind.WHOLE, SiteKind.MISSING):
            return None
        document = self._document.blanked(site.span)
        call = self._project.scene_at(document, len(document.data[: site.span.start].rstrip()))
        if call is None or call.site.kind is not SiteKind.CALL or call.site.test.name != site.test.name:
            return None
        experiment = _experiment(self._project, document, [call], self._model)
        for candidate in observe(experiment, [(call, call.targets)], 1)[call.site].candidates():
            if candidate.assertion.check and candidate.assertion.check.relation is Relation.RAISES:
                suggestion = candidate.suggestion(document, call)
                both = replace(call.site, span=Span(call.site.span.start, site.span.end), after=site.after)
                edit = both.edit(document, [candidate.assertion.text])
                notes = (candidate.warning or "The call above throws, so the assertion wraps it.",)
                return Answer(both, (replace(suggestion, edit=edit),), notes, scene.focal_name)
        return None

    def notes(self, scene: Scene, candidates: Sequence[Candidate]) -> list[str]:
        verdict = self._existing.get(scene.site)
        notes = [f"The assertion fails: {verdict.message}"] if verdict and not verdict.passed else []
        targets = scene.targets
        if not candidates or candidates[0].weak or (targets and targets[0].written):
            notes += self.observation(scene).reasons()
        if targets and not candidates and not notes:
            notes.append("The run showed no value that can be asserted.")
        if environment := self._experiment.last.environment:
            notes.append(f"Ran with {environment}.")
        return notes


def _experiment(
    project: Project, document: Document, scenes: Sequence[Scene], model: Expectations
) -> Experiment:
    """The test's other placeholders do not compile as they stand, so they take part too."""
    others = [
        project.scene_at(document, span.start)
        for span in scenes[0].site.test.placeholders
        if not any(_overlap(scene.site.span, span) for scene in scenes)
    ]
    # Two holes in one statement are one site.
    sites = {scene.site.span: scene for scene in [*filter(None, others), *scenes]}
    return Experiment(project.runner(document), document, list(sites.values()), model.job)


def _overlap(first: Span, second: Span) -> bool:
    return first.covers(second) or max(first.start, second.start) < min(first.end, second.end)
