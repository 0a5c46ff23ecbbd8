"""What an action or a command asks for: assertions at one site, or at all open sites of a test or a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from lsprotocol import types

from assertls.lsp.commands import Command, Place
from assertls.lsp.explain import label
from assertls.lsp.locate import site_near
from assertls.lsp.session import Session
from assertls.lsp.snapshot import Snapshot, premises
from assertls_engine.errors import AssertlsError
from assertls_engine.fill import Outcome, fill
from assertls_engine.mutate.strengthen import strengthen
from assertls_engine.options import Effort
from assertls_engine.sites import TestCase
from assertls_engine.suggest import suggest
from assertls_engine.suggestion import Answer, Status, Suggestion
from assertls_engine.text import Edit, Span, line_number


@dataclass(frozen=True)
class Result:
    edit: types.WorkspaceEdit | None
    """For the document as it is when the result is returned. None if there is nothing to write."""
    message: str
    doubtful: bool
    """The user should read the message: something is left open, unsure or in conflict."""


async def perform(session: Session, command: Command, place: Place) -> Result:
    snapshot = session.snapshots.get(place.uri)
    if snapshot is None:
        raise AssertlsError("assertls works on open Java and Python documents only.")
    offset = _offset(snapshot, place)
    await session.configuration.arrived.wait()
    if place.run:
        session.configuration.require_runs()
    # The model answers one question at a time, and this one is wanted more than any guess ahead.
    session.advisor.forget()
    if command is Command.FILL and place.mutate and offset is not None:
        around = [test for test in await session.tests(snapshot) if test.span.touches(offset)]
        if around and around[-1].asserts and not around[-1].placeholders:
            return await _strengthen(session, snapshot, around[-1])
    if command is Command.FILL:
        result = await _fill(session, snapshot, offset, place)
        # `fill` writes no skeleton, yet for one test without assertions that is better than nothing.
        if result.edit is not None or place.run or not place.missing or offset is None:
            return result
    if offset is None:
        raise AssertlsError(f"{command} needs a `position`.")
    return await _complete(session, snapshot, offset, place)


async def _complete(session: Session, snapshot: Snapshot, cursor: int, place: Place) -> Result:
    offset, _ = await session.work.instant(lambda _: site_near(session.workspace, snapshot.document, cursor))
    for effort in _efforts(session, place):
        ask = partial(
            suggest, session.workspace, snapshot.document, offset, effort, run=place.run, mutate=place.mutate
        )
        answer = await session.work.slow(ask, "Running the test" if place.run else "Predicting the assertion")
        if _settled(answer):
            break
    if place.run:
        session.ran(snapshot, answer)
    notes = " ".join(answer.notes)
    if answer.site is None or not answer.suggestions:
        return Result(None, notes, doubtful=True)
    target = session.offers.chosen_target(snapshot, answer.site, place.id)
    best = min(answer.suggestions, key=lambda each: each.assertion.actual != target)
    session.offers.add(snapshot, answer, best)
    if best.status is Status.CONFLICT:
        return Result(None, f"{best.conflict} Choose a side among the code actions.", doubtful=True)
    if place.run and best.status is Status.SKELETON:
        return Result(None, notes, doubtful=True)
    if _rewrites_nothing(snapshot, best.edit):
        return Result(None, notes, doubtful=not best.sure)
    edit = _current_edit(session, snapshot, [*best.import_edits, best.edit], [answer])
    return Result(edit, f"{label(best).capitalize()}. {notes}".strip(), doubtful=not _plain(best))


async def _fill(session: Session, snapshot: Snapshot, offset: int | None, place: Place) -> Result:
    within = None if offset is None else Span(offset, offset)
    for effort in _efforts(session, place):
        ask = partial(
            fill,
            session.workspace,
            snapshot.document,
            effort,
            run=place.run,
            missing=place.missing,
            mutate=place.mutate,
            within=within,
        )
        filling = await session.work.slow(ask, "Running the tests" if place.run else "Predicting assertions")
        if all(outcome.broken or _settled(outcome.answer) for outcome in filling.outcomes):
            break
    for outcome in filling.outcomes:
        if place.run and not outcome.broken:
            session.ran(snapshot, outcome.answer)
        for suggestion in outcome.written:
            session.offers.add(snapshot, outcome.answer, suggestion)
    filled = [outcome.answer for outcome in filling.outcomes if outcome.written]
    edit = _current_edit(session, snapshot, filling.edits, filled) if filled else None
    sure = all(each.written and all(map(_plain, each.written)) for each in filling.outcomes)
    return Result(edit, _summary(snapshot, filling.outcomes), doubtful=not (filled and sure))


async def _strengthen(session: Session, snapshot: Snapshot, test: TestCase) -> Result:
    ask = partial(strengthen, session.workspace, snapshot.document, test, Effort.INSTANT)
    found = await session.work.slow(ask, "Running the test against mutants")
    for answer in found.conflicts:
        session.ran(snapshot, answer)
    written = [(answer, each) for answer in found.answers for each in answer.suggestions]
    for answer, suggestion in written:
        session.offers.add(snapshot, answer, suggestion)
    edit = _current_edit(session, snapshot, found.edits, found.answers) if written else None
    wrote = f"Wrote {len(written)} observed." if written else "Wrote nothing."
    return Result(edit, " ".join([wrote, *found.notes]), doubtful=found.score is None)


def _offset(snapshot: Snapshot, place: Place) -> int | None:
    if place.position is None:
        return None
    offset = snapshot.offset_from(
        place.position, snapshot.version if place.version is None else place.version
    )
    if offset is None:
        raise AssertlsError("The line has changed since this action was offered; ask again.")
    return offset


def _efforts(session: Session, place: Place) -> list[Effort]:
    """A run shows most values in a moment, so the model is called in only for what it leaves open."""
    if place.effort is not None or not place.run:
        return [place.effort or session.workspace.options.effort]
    return [Effort.INSTANT, Effort.QUICK] if session.model.usable else [Effort.INSTANT]


def _settled(answer: Answer) -> bool:
    best = next(iter(answer.suggestions), None)
    if best is None or best.status is Status.SKELETON:
        return answer.site is None
    return not _weak(best)


def _plain(suggestion: Suggestion) -> bool:
    """Whether it needs no remark, as a guess, a weaker check and a likely bug do."""
    return suggestion.sure and not suggestion.warning and not _weak(suggestion)


def _weak(suggestion: Suggestion) -> bool:
    return suggestion.assertion.check is not None and suggestion.assertion.check.relation.weak


def _rewrites_nothing(snapshot: Snapshot, edit: Edit) -> bool:
    return snapshot.document.text(edit.span) == edit.text


def _current_edit(
    session: Session, snapshot: Snapshot, edits: Sequence[Edit], answers: Sequence[Answer]
) -> types.WorkspaceEdit:
    """Moves edits to the current version, or refuses them: VS Code would apply them where they were."""
    current = session.snapshots.get(snapshot.uri)
    if current is not None and current.follows(snapshot):
        bases = [span for each in answers if each.site for span in premises(snapshot.document, each.site)]
        moved = current.moved_edits(edits, snapshot.version)
        if moved is not None and current.keeps(bases, snapshot.version):
            return session.client.workspace_edit(current, moved)
    raise AssertlsError(
        "The test changed while assertls was working on it, so nothing was written; ask again."
    )


def _summary(snapshot: Snapshot, outcomes: Sequence[Outcome]) -> str:
    if not outcomes:
        comment = snapshot.document.syntax.comment
        return f"There is nothing to fill; mark a site with `{comment} assert?`."
    statuses = Counter(
        each.status.value if each.sure else "unsure" for outcome in outcomes for each in outcome.written
    )
    left = [outcome for outcome in outcomes if not outcome.written]
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    summary = f"Wrote {counts}." if counts else "Wrote nothing."
    if left:
        line = line_number(snapshot.document.data, left[0].site.span.end) + 1
        more = f" and {len(left) - 1} more" if len(left) > 1 else ""
        summary += f" Left line {line}{more}: {' '.join(left[0].answer.notes)}"
    return summary
