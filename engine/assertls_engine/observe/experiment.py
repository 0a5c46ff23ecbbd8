"""Runs one test with some of its open sites filled and the others out of the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from assertls_engine.checks import Assertion
from assertls_engine.document import Document
from assertls_engine.job import Job
from assertls_engine.language import Runner, Scene
from assertls_engine.observe.run import Run, Step, StepResult, Verdict
from assertls_engine.sites import Site, SiteKind


@dataclass
class Experiment:
    runner: Runner
    document: Document
    scenes: Sequence[Scene]
    """Every open site of the test."""
    job: Job
    last: Run = field(default=Run(()), init=False)

    def steps(self, steps: Sequence[Step]) -> list[Step]:
        """One for every site, in source order."""
        given = {step.site: step for step in steps}
        scenes = sorted(self.scenes, key=lambda scene: scene.site.span)
        return [given.get(scene.site) or _idle(scene) for scene in scenes]

    def run(self, steps: Sequence[Step], *, second: bool) -> Mapping[Site, StepResult]:
        ordered = self.steps(steps)
        self.job.report(f"Running {ordered[0].site.test.name}")
        self.last = self.runner.run(self.document, ordered, self.job, second=second)
        return {step.site: result for step, result in zip(ordered, self.last.steps, strict=True)}

    def verdict(self, scene: Scene, assertion: Assertion, *, second: bool = True) -> Verdict:
        """Executes `assertion` at the site."""
        results = self.run([Step(scene.site, trials=(assertion,))], second=second)
        return self.overall(results[scene.site].verdicts[0])

    def overall(self, verdicts: Sequence[Verdict]) -> Verdict:
        """An assertion in a loop or a parameterized test must hold for every row."""
        if not verdicts:
            return Verdict(passed=False, message=self.unreached(), broken=True)
        return next((verdict for verdict in verdicts if not verdict.passed), verdicts[0])

    def unreached(self) -> str:
        cause = self.last.failure.rstrip(".") or "A branch or an empty loop passes it by"
        return f"The run does not reach the site. {cause[0].upper()}{cause[1:]}."


def _idle(scene: Scene) -> Step:
    """What follows may depend on the effect of the site's own expression, so that is still evaluated."""
    if scene.site.kind is SiteKind.EXISTING and scene.existing is not None:
        return Step(scene.site, trials=(scene.existing,))
    return Step(scene.site, looks=tuple(target for target in scene.targets[:1] if target.written))
