"""The pipeline: site, targets, what is expected of them, what a run shows, and the two reconciled."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from assertls_engine.candidate import Candidate
from assertls_engine.checks import Intent
from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.expect import Expectations
from assertls_engine.job import Job
from assertls_engine.language import Scene
from assertls_engine.observe.observe import Observation
from assertls_engine.options import Effort, RunMode
from assertls_engine.sites import SiteKind
from assertls_engine.suggestion import SURE, Answer, Status
from assertls_engine.targets import Target
from assertls_engine.verify import Verifier
from assertls_engine.words import Reading, read_words
from assertls_engine.workspace import Workspace

SHOWN = 5
_NO_SITE = (
    "There is nothing to assert here. Choose a place inside a test: an empty line, a placeholder, "
    "a bare call or an assertion."
)


def suggest(
    workspace: Workspace, document: Document, offset: int, effort: Effort, job: Job, run: bool = False
) -> Answer:
    """Ranked suggestions for the site at `offset`. Project code runs only if `run` is set."""
    started = time.perf_counter()
    scene = workspace.project(document).scene_at(document, offset)
    if scene is None:
        answer = Answer(None, notes=(_NO_SITE,))
    else:
        answer = Pipeline(workspace, document, [scene], effort, job, run=run).answer(scene, SHOWN)
    return replace(answer, timings_ms={**answer.timings_ms, "total": _ms_since(started)})


class Pipeline:
    """Answers for some sites of one test, which share their runs."""

    def __init__(
        self,
        workspace: Workspace,
        document: Document,
        scenes: Sequence[Scene],
        effort: Effort,
        job: Job,
        *,
        run: bool,
    ) -> None:
        if run and workspace.options.run is RunMode.NEVER:
            raise AssertlsError("The setting `run` is `never`; set it to `request` to run tests.")
        self._document = document
        self._model = Expectations(workspace.predictor, effort, job)
        self._readings = {scene.site: read_words(scene) for scene in scenes}
        self._verifier = None
        self._timings: dict[str, int] = {}
        if run:
            started = time.perf_counter()
            self._verifier = Verifier(workspace.project(document), document, scenes, self._model)
            self._verifier.observe(
                [(scene, self._targets(scene)) for scene in scenes], SHOWN + len(scenes) - 1
            )
            self._timings["run"] = _ms_since(started)

    def answer(self, scene: Scene, wanted: int, taken: Collection[str] = ()) -> Answer:
        """At most `wanted` suggestions, none of them about an expression in `taken`."""
        notes = self._model.notes = []
        observation = self._verifier.observation(scene) if self._verifier else None
        if self._verifier is None or observation is None:
            candidates = self._predicted(scene, wanted, taken)
        elif thrown := self._verifier.thrown_above(scene):
            return replace(thrown, timings_ms=self._timings)
        else:
            candidates = self._verified(self._verifier, scene, observation, wanted, taken)
        candidates = [each for each in candidates if _continues(each, scene)]
        if not any(each.status is not Status.SKELETON for each in candidates):
            notes += self._why_withheld(scene, ran=self._verifier is not None)
        candidates += self._skeletons(scene, candidates, taken)
        unique = {each.assertion.text: each for each in reversed(candidates)}
        ranked = [each for each in candidates if unique[each.assertion.text] is each]
        # A conflict has two sides, and neither may be cut off.
        ranked = [each for place, each in enumerate(ranked) if place < wanted or each.conflict]
        notes += [text for each in ranked for text in (each.conflict, each.warning) if text]
        if ranked and ranked[0].status is Status.PREDICTED and ranked[0].confidence < SURE:
            notes.append("The model is unsure of the value; a run would show it.")
        suggestions = tuple(each.suggestion(self._document, scene) for each in ranked)
        return Answer(scene.site, suggestions, tuple(dict.fromkeys(notes)), scene.focal_name, self._timings)

    def _targets(self, scene: Scene, taken: Collection[str] = ()) -> list[Target]:
        """The ranked targets, steered by the author's words."""
        targets = [target for target in scene.targets if target.written or target.actual not in taken]
        reading = self._readings[scene.site]
        if scene.site.kind is SiteKind.WORDS:
            return [reading.target] if reading else []
        return sorted(targets, key=lambda target: reading is None or target != reading.target)

    def _predicted(self, scene: Scene, wanted: int, taken: Collection[str]) -> list[Candidate]:
        if scene.site.kind is SiteKind.EXISTING:
            return []
        targets = self._model.consulted(scene, self._targets(scene, taken))
        # The best target gets the effort asked for. With the prefix in place, runners-up cost little.
        efforts = [self._model.effort, *[Effort.QUICK] * (2 if self._model.effort is Effort.FULL else 0)]
        candidates: list[Candidate] = []
        for target in targets[:SHOWN]:
            effort = efforts[len(candidates)] if len(candidates) < len(efforts) else Effort.INSTANT
            if candidate := self._expected(scene, target, effort):
                candidates.append(candidate)
            if len(candidates) == wanted:
                break
        return candidates or self._proposed(scene, taken)

    def _verified(
        self, verifier: Verifier, scene: Scene, observation: Observation, wanted: int, taken: Collection[str]
    ) -> list[Candidate]:
        if passing := verifier.still_passing(scene):
            return [passing]
        candidates: list[Candidate] = []
        for observed in observation.candidates():
            check = observed.assertion.check
            if check is None or len(candidates) >= wanted:
                continue
            if check.target.written or check.target.actual not in taken:
                # A prediction adds `confirmed` at most, which is worth one quick pass for the best target.
                effort = Effort.INSTANT if candidates or observed.weak else Effort.QUICK
                candidates += verifier.reconciled(
                    scene, self._expected(scene, check.target, effort), observed
                )
        if not candidates or candidates[0].weak:
            first = [] if observation.sightings or observation.unreached else self._proposed(scene, taken)
            candidates[:0] = verifier.settled(scene, first)
        self._model.notes += verifier.notes(scene, candidates)
        return candidates

    def _expected(self, scene: Scene, target: Target, effort: Effort) -> Candidate | None:
        """Intent, strongest first: the author's words, the documentation, the model."""
        intent = _stated_in(self._readings[scene.site], target) or scene.documented(target)
        stated = self._model.stated(scene, intent) if intent else None
        return stated or self._model.predicted(scene, target, effort)

    def _proposed(self, scene: Scene, taken: Collection[str]) -> list[Candidate]:
        """Where no target fits, the model writes the whole assertion."""
        if scene.site.kind not in (SiteKind.WHOLE, SiteKind.WORDS, SiteKind.MISSING):
            return []
        proposals = self._model.proposed(scene, scene.site.words)
        return [each for each in proposals if each.assertion.actual not in taken]

    def _skeletons(
        self, scene: Scene, valued: Iterable[Candidate], taken: Collection[str]
    ) -> list[Candidate]:
        if scene.site.kind is SiteKind.EXISTING:
            return []
        done = {each.assertion.actual for each in valued}
        targets = [target for target in self._targets(scene, taken)[:SHOWN] if target.actual not in done]
        return [Candidate(scene.skeleton(target), Status.SKELETON) for target in targets]

    def _why_withheld(self, scene: Scene, *, ran: bool) -> list[str]:
        targets = self._targets(scene)
        if scene.site.kind is SiteKind.EXISTING and not ran:
            return ["The assertion is finished; a run checks it and offers a repair if it fails."]
        if targets and ran:
            return []
        silent = self._model.why_silent()
        if targets:
            return [silent or f"No value was predicted for `{targets[0].actual}`; a run would show it."]
        if scene.site.kind is SiteKind.WORDS:
            why = f'No assertion was found for "{scene.site.words}"; name the expression after `assert?`.'
        else:
            why = "Nothing in scope can be asserted; call the code under test above this line."
        return [why, silent] if silent else [why]


def _stated_in(reading: Reading | None, target: Target) -> Intent | None:
    return reading.intent if reading and reading.target.actual == target.actual else None


def _continues(candidate: Candidate, scene: Scene) -> bool:
    """A whole assertion must go on from what is typed. At a value, the function may have to change."""
    return scene.site.kind is not SiteKind.WHOLE or candidate.assertion.text.startswith(scene.site.typed)


def _ms_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)
