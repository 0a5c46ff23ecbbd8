"""What is the value? One run looks at every open site of a test; a second executes the assertions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from assertls_engine.candidate import Candidate
from assertls_engine.checks import Assertion, Relation
from assertls_engine.language import Scene
from assertls_engine.observe.breadth import Looks, Sightings, broaden
from assertls_engine.observe.experiment import Experiment
from assertls_engine.observe.pinning import Sighting, sighting
from assertls_engine.observe.run import Step
from assertls_engine.sites import Site
from assertls_engine.suggestion import Evidence, Status
from assertls_engine.targets import Clue, Target

_LOOKS = 16
_EXPANSIONS = 2
_FINAL_RUNS = 3
_CONFIDENCE = 0.99


@dataclass
class Observation:
    scene: Scene
    sightings: list[Sighting] = field(default_factory=list)
    """In the order of the targets. Empty if the test does not reach the site."""
    verified: dict[str, Candidate] = field(default_factory=dict)
    """By the target's expression, the best assertion that passed the second run."""
    failures: dict[str, str] = field(default_factory=dict)
    """By an assertion's text, the message with which it failed the second run."""
    unreached: str = ""

    def targets(self) -> list[Target]:
        """Those with a verified assertion, in their order but with those that say little last."""
        found = [seen.target for seen in self.sightings if seen.target.actual in self.verified]
        return sorted(found, key=lambda target: _says_little(self.verified[target.actual]))

    def reasons(self) -> list[str]:
        """Why the first target's value is not pinned, if it is not."""
        if not self.sightings:
            return [self.unreached] if self.unreached else []
        first = self.sightings[0]
        verified = self.verified.get(first.target.actual)
        if verified is not None and not verified.weak:
            return []
        if first.reason or not self.failures:
            return [first.reason] if first.reason else []
        return [
            f"`{first.target.actual}` did not repeat in a second run: {next(iter(self.failures.values()))}"
        ]


def observe(
    experiment: Experiment, asked: Sequence[tuple[Scene, Sequence[Target]]], wanted: int, *, broad: bool
) -> Mapping[Site, Observation]:
    """Looks for `wanted` assertions at each site. `broad` ones are to stand together, so they must differ."""
    observations = {scene.site: Observation(scene) for scene, _ in asked}
    looks = {scene.site: _safe(targets) for scene, targets in asked}
    for _ in range(1 + _EXPANSIONS):
        looks = {site: targets for site, targets in looks.items() if targets}
        if not looks:
            break
        _look(experiment, observations, looks)
        looks = {
            scene.site: _safe(
                _instead(observations[scene.site], targets) or _properties(observations[scene.site])
            )
            for scene, targets in asked
            if scene.site in looks
        }
    if broad:
        so_far = {site: each.sightings for site, each in observations.items()}
        source = experiment.document.text(asked[0][0].site.test.span)
        for site, seen in broaden(
            partial(_sightings, experiment, observations), asked, so_far, source
        ).items():
            observations[site].sightings = seen
    for _ in range(_FINAL_RUNS):
        if not _verify(experiment, list(observations.values()), wanted):
            break
    return observations


def _says_little(candidate: Candidate) -> tuple[bool, bool]:
    """Whether it is a weak check, and whether it is about a property that merely was never set."""
    check = candidate.assertion.check
    if check is None or check.relation not in (Relation.NULL, Relation.FALSE):
        return candidate.weak, False
    target = check.target
    if check.relation is Relation.FALSE:
        # That another test's key is missing here is no news.
        return False, bool(target.clues & {Clue.GENERIC, Clue.GUESSED})
    meant = target.written or target.siblings or target.clues & {Clue.CHANGED, Clue.SIMILAR}
    return False, target.depth > 0 and not meant


def _safe(targets: Sequence[Target]) -> tuple[Target, ...]:
    """Looking must not change what is seen: a target with an effect is looked at alone or not at all."""
    known = [target for target in targets if not target.external]
    if known and not known[0].pure:
        return (known[0],)
    return tuple(target for target in known if target.pure)[:_LOOKS]


def _look(experiment: Experiment, observations: Mapping[Site, Observation], looks: Looks) -> None:
    for site, seen in _sightings(experiment, observations, looks).items():
        observation = observations[site]
        if not seen:
            observation.unreached = experiment.unreached()
        # Properties take the rank of the object that they belong to.
        place = len(_unpinned(observation))
        # Among them, what other tests assert stays ahead of what the object merely has.
        while place < len(observation.sightings) and observation.sightings[place].target.siblings:
            place += 1
        observation.sightings[place:place] = seen


def _sightings(experiment: Experiment, observations: Mapping[Site, Observation], looks: Looks) -> Sightings:
    if not any(looks.values()):
        return {}
    steps = []
    for site, targets in looks.items():
        names = dict.fromkeys(name for target in targets for name in observations[site].scene.names(target))
        steps.append(Step(site, looks=targets, names=tuple(names)))
    results = experiment.run(steps, second=False)
    return {
        site: [
            sighting(observations[site].scene, target, readings)
            for target, readings in zip(targets, results[site].readings, strict=True)
            if readings
        ]
        for site, targets in looks.items()
    }


def _unpinned(observation: Observation) -> list[Sighting]:
    """The sightings that rank above the first one with a value."""
    for place, seen in enumerate(observation.sightings):
        if seen.checks and not seen.checks[0].relation.weak:
            return observation.sightings[:place]
    return observation.sightings


def _instead(observation: Observation, targets: Sequence[Target]) -> list[Target]:
    """The other targets, if a call of our own choosing was looked at alone and showed no value."""
    seen = observation.sightings
    vain = len(seen) == 1 and not (seen[0].target.pure or seen[0].target.written) and _unpinned(observation)
    return [target for target in targets if target.pure] if vain else []


def _properties(observation: Observation) -> list[Target]:
    done = {seen.target.actual for seen in observation.sightings}
    found = {
        target.actual: target
        for seen in _unpinned(observation)
        if seen.opaque is not None
        for target in observation.scene.expand(seen.target, seen.opaque)
    }
    return [target for actual, target in found.items() if actual not in done]


def _verify(experiment: Experiment, observations: Sequence[Observation], wanted: int) -> bool:
    """Executes the assertions that are next in line. Says whether one failed, so that another is due."""
    due = [(observation, trials) for observation in observations if (trials := _due(observation, wanted))]
    if not due:
        return False
    steps = [Step(each.scene.site, trials=tuple(trial for _, trial in trials)) for each, trials in due]
    results = experiment.run(steps, second=True)
    failed = False
    for observation, trials in due:
        for (seen, trial), verdicts in zip(trials, results[observation.scene.site].verdicts, strict=True):
            verdict = experiment.overall(verdicts)
            if verdict.passed:
                evidence = Evidence("run", trial.expected or "", _CONFIDENCE, experiment.last.environment)
                observation.verified[seen.target.actual] = Candidate(
                    trial, Status.OBSERVED, _CONFIDENCE, (evidence,), warning=seen.warning
                )
            else:
                observation.failures[trial.text] = verdict.message
                failed = True
    return failed


def _due(observation: Observation, wanted: int) -> list[tuple[Sighting, Assertion]]:
    waiting = []
    for seen in observation.sightings:
        if seen.target.actual not in observation.verified:
            rendered = ((check, observation.scene.render(check)) for check in seen.checks)
            for check, assertion in rendered:
                if assertion is not None and assertion.text not in observation.failures:
                    waiting.append((check.relation.weak, seen, assertion))
                    break
    waiting.sort(key=lambda entry: entry[0])
    room = wanted - len(observation.verified)
    trials = [(seen, assertion) for _, seen, assertion in waiting[: max(room, 0)]]
    return trials[:1] if any(not seen.target.pure for seen, _ in trials) else trials
