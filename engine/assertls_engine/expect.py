"""What should the value be? The author's words, the documentation and the model say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from assertls_engine.candidate import Candidate
from assertls_engine.checks import Intent
from assertls_engine.errors import AssertlsError
from assertls_engine.job import Job
from assertls_engine.language import Scene
from assertls_engine.options import Effort
from assertls_engine.predict.predictor import Predictor
from assertls_engine.predict.question import Prediction
from assertls_engine.suggestion import Evidence, Status
from assertls_engine.targets import Target
from assertls_engine.words import written_values

_STATED_CONFIDENCE = 0.9
_CONSULTED = 8


@dataclass
class Expectations:
    """The model as one request uses it. A model that is missing or fails costs a note, not the request."""

    predictor: Predictor
    effort: Effort
    job: Job
    notes: list[str] = field(default_factory=list)
    _failed: bool = False

    def can_infer(self) -> bool:
        return self.effort is not Effort.INSTANT and not self._failed and not self.predictor.missing()

    def why_silent(self) -> str | None:
        """Why the model was not asked, if it was not."""
        if self.effort is Effort.INSTANT:
            return "At `instant` the model is not asked; choose `quick` or `full`, or run the test."
        return self.predictor.missing()

    def stated(self, scene: Scene, intent: Intent) -> Candidate | None:
        assertion = scene.render(intent.check)
        if assertion is None:
            return None
        evidence = Evidence(intent.source, assertion.expected or "", _STATED_CONFIDENCE, intent.quote)
        return Candidate(assertion, Status.PREDICTED, _STATED_CONFIDENCE, (evidence,), intent)

    def predicted(self, scene: Scene, target: Target, effort: Effort) -> Candidate | None:
        """The model's value for `target`: at INSTANT only one that it has given before."""
        question = scene.question(target)
        if question is None:
            return None
        if effort is Effort.INSTANT or not self.can_infer():
            prediction = self.predictor.cached(question)
        else:
            try:
                prediction = self.predictor.predict(question, effort, self.job)
            except AssertlsError as error:
                self._fail(error)
                return None
        check = scene.answer(target, prediction.value) if prediction else None
        assertion = scene.render(check) if check else None
        if prediction is None or assertion is None:
            return None
        return Candidate(assertion, Status.PREDICTED, prediction.confidence, prediction.evidence)

    def consulted(self, scene: Scene, targets: Sequence[Target]) -> list[Target]:
        """Lets the model choose among the members of library types; the others of them go last."""
        external = [target for target in targets if target.external][:_CONSULTED]
        if len(external) < 2 or not any(target.external for target in targets[:2]) or not self.can_infer():
            return list(targets)
        try:
            shares = self.predictor.consult(scene.context, [target.actual for target in external], self.job)
        except AssertlsError as error:
            self._fail(error)
            return list(targets)
        best = external[shares.index(max(shares))]
        kept = [best if target is external[0] else target for target in targets if target not in external[1:]]
        return kept + [target for target in external if target is not best]

    def proposed(self, scene: Scene, words: str, failures: Sequence[tuple[str, str]] = ()) -> list[Candidate]:
        """Whole assertions by the model. `failures` pairs its earlier ones with the message of their run."""
        if not self.can_infer():
            return []
        try:
            if failures:
                proposals = self.predictor.mend(scene.context, scene.opening, words, failures, self.job)
            else:
                proposals = self.predictor.propose(scene.context, scene.opening, words, self.effort, self.job)
        except AssertlsError as error:
            self._fail(error)
            return []
        return list(_accepted(scene, proposals))

    def _fail(self, error: AssertlsError) -> None:
        self.notes.append(str(error))
        self._failed = True


def _accepted(scene: Scene, proposals: Iterable[Prediction]) -> Iterable[Candidate]:
    required = written_values(scene.site.words) if scene.site.placeholder else []
    for proposal in proposals:
        assertion = scene.accept(proposal.value)
        if assertion is not None and all(value in assertion.text for value in required):
            yield Candidate(assertion, Status.PREDICTED, proposal.confidence, proposal.evidence)
