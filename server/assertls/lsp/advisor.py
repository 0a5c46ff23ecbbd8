"""Answers at the cursor with the best that is ready, and works on a better answer in the background."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from assertls.lsp.ahead import work_ahead
from assertls.lsp.client import Client
from assertls.lsp.configuration import Configuration
from assertls.lsp.ghost import continues, shown
from assertls.lsp.model import Model
from assertls.lsp.snapshot import Snapshot
from assertls.lsp.work import Work
from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.options import Effort, RunMode
from assertls_engine.sites import Site, SiteKind
from assertls_engine.suggest import suggest
from assertls_engine.suggestion import Answer, Status
from assertls_engine.text import Span
from assertls_engine.workspace import Workspace

OPEN_KINDS = frozenset({SiteKind.WHOLE, SiteKind.VALUE, SiteKind.WORDS})

# Lets a burst of keystrokes pass before the model or a run is started for one of them.
_SETTLE_SECONDS = 0.05


@dataclass(eq=False)
class _Focus:
    """The site that the user is at, and the best answer for it so far."""

    snapshot: Snapshot
    offset: int
    site: Site
    answer: Answer
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once a first better answer has come, or none will."""
    asked: tuple[Snapshot, int] | None = None
    """Where the answer was last shown as ghost text, and so is to be replaced."""


class Advisor:
    def __init__(
        self,
        client: Client,
        configuration: Configuration,
        workspace: Workspace,
        work: Work,
        model: Model,
        ran: Callable[[Snapshot, Answer], None],
    ) -> None:
        """`ran` gets the answer of each live run."""
        self._client = client
        self._configuration = configuration
        self._workspace = workspace
        self._work = work
        self._model = model
        self._ran = ran
        self._requests = 0
        self._focus: _Focus | None = None
        self._background: asyncio.Task[None] | None = None
        self._live_run: asyncio.Task[None] | None = None
        self._era = 0
        """Grows whenever an answer that is being computed may have gone stale."""

    def known(self, snapshot: Snapshot, offset: int) -> Answer | None:
        """The answer at hand, if it is for this site and the user has at most typed on through it."""
        focus = self._focus
        if focus is None or focus.snapshot.uri != snapshot.uri:
            return None
        span = _site_in(snapshot.document, focus)
        if span is None:
            return None
        if snapshot.document.data == focus.snapshot.document.data and offset == focus.offset:
            return focus.answer
        return _typed_through(snapshot.document, offset, span, focus)

    def at(self, snapshot: Snapshot, site: Site) -> Answer | None:
        """The answer at hand for `site`, wherever in it the cursor was."""
        focus = self._focus
        return focus.answer if focus and focus.snapshot is snapshot and focus.site.span == site.span else None

    async def answer(self, snapshot: Snapshot, offset: int) -> Answer:
        """Never waits for the model or a run, but starts them."""
        if known := self.known(snapshot, offset):
            return known
        era = self._era
        answer = await self._work.instant(
            lambda job: suggest(self._workspace, snapshot.document, offset, Effort.INSTANT, job)
        )
        if era != self._era:
            return answer
        if known := self.known(snapshot, offset):
            return known
        if answer.site is not None and answer.site.kind in OPEN_KINDS:
            focus = _Focus(snapshot, offset, answer.site, answer)
            self._begin(self._work.spawn(self._improve(focus)), focus)
            return answer
        if self._focus:
            self._begin(None, None)
        if answer.site is None or answer.site.kind is SiteKind.CALL:
            self.prepare(snapshot.document, offset)
        return answer

    async def ghost_answer(self, snapshot: Snapshot, offset: int, patience: float) -> Answer | None:
        """Waits up to `patience` seconds for a better answer, and announces one that comes later.

        None if a newer request has taken this one's place.
        """
        request = self._requests = self._requests + 1
        answer = await self.answer(snapshot, offset)
        if (focus := self._focus) and self.known(snapshot, offset):
            focus.asked = None
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(focus.settled.wait(), patience)
            if request == self._requests:
                # The better answer may no longer fit what is typed, which makes this a new question.
                answer = await self.answer(snapshot, offset)
        if request != self._requests:
            return None
        if self._focus:
            self._focus.asked = (snapshot, offset)
        return answer

    def prepare(self, document: Document, offset: int) -> None:
        """Has the model work on the next line while the user pauses. Any real question takes its place."""
        if self._model.usable:
            ahead = work_ahead(self._workspace, self._work, self._model, document, offset)
            self._begin(self._work.spawn(ahead), None)

    def edited(self, snapshot: Snapshot) -> None:
        self._era += 1
        focus = self._focus
        if focus and (focus.snapshot.uri != snapshot.uri or _site_in(snapshot.document, focus) is None):
            self._begin(None, None)

    def forget(self) -> None:
        """Something that every answer may depend on has changed."""
        self._era += 1
        self._begin(None, None)
        if self._live_run and self._workspace.options.run is not RunMode.LIVE:
            self._live_run.cancel()

    def _begin(self, task: asyncio.Task[None] | None, focus: _Focus | None) -> None:
        if self._background:
            self._background.cancel()
        if self._focus:
            self._focus.settled.set()
        self._background, self._focus = task, focus

    async def _improve(self, focus: _Focus) -> None:
        live = self._workspace.options.run is RunMode.LIVE
        live = live and self._configuration.allows_live(focus.snapshot.document)
        try:
            if not live and not self._model.usable:
                return
            await asyncio.sleep(_SETTLE_SECONDS)
            ran = live and await self._observe(focus)
            if (ran and _valued(focus.answer)) or not await self._model.load():
                return
            await self._ask(focus, Effort.QUICK, run=ran)
            fast = self._workspace.predictor.state().fast
            if fast and not ran and self._workspace.options.effort is Effort.FULL:
                await self._ask(focus, Effort.FULL, run=False)
        finally:
            focus.settled.set()

    async def _observe(self, focus: _Focus) -> bool:
        """Whether the test ran. A run outlives its site, since cancelling it costs the warm process."""
        if self._live_run:
            await asyncio.wait([self._live_run])
        ran = False

        async def run() -> None:
            nonlocal ran
            try:
                await self._ask(focus, Effort.INSTANT, run=True)
                ran = True
            except AssertlsError as error:
                _note(focus, f"The live run failed: {error}")

        if hazard := await self._work.instant(lambda _: self._hazard(focus)):
            _note(focus, f"The test runs only on request: {hazard}.")
            return False
        self._live_run = self._work.spawn(run())
        await asyncio.wait([self._live_run])
        return ran

    def _hazard(self, focus: _Focus) -> str | None:
        document = focus.snapshot.document
        scene = self._workspace.project(document).scene_at(document, focus.offset)
        return scene.hazard() if scene else "the site is gone"

    async def _ask(self, focus: _Focus, effort: Effort, *, run: bool) -> None:
        document = focus.snapshot.document
        answer = await self._work.slow(
            lambda job: suggest(self._workspace, document, focus.offset, effort, job, run=run)
        )
        if focus is not self._focus:
            return
        if run:
            self._ran(focus.snapshot, answer)
        before, focus.answer = focus.answer, answer
        focus.settled.set()
        if focus.asked and answer.suggestions != before.suggestions:
            snapshot, offset = focus.asked
            position = snapshot.mapper.position(offset)
            place = {"uri": snapshot.uri, "version": snapshot.version, "position": position}
            self._client.notify("assertls/refresh", place)


def _site_in(document: Document, focus: _Focus) -> Span | None:
    """Where the focused site is in `document`, if all the text around it is as it was."""
    old, span = focus.snapshot.document.data, focus.site.span
    end = len(document.data) - (len(old) - span.end)
    same = document.data.startswith(old[: span.start]) and document.data.endswith(old[span.end :])
    return Span(span.start, end) if same and end >= span.start else None


def _typed_through(document: Document, offset: int, span: Span, focus: _Focus) -> Answer | None:
    if focus.site.placeholder or focus.answer.site != focus.site or not span.touches(offset):
        return None
    typed, closers = document.text(Span(span.start, offset)), document.text(Span(offset, span.end))
    # Deleting widens the choice, so only more text can be answered from the old list.
    if not typed.startswith(focus.site.typed):
        return None
    fitting = [
        suggestion
        for suggestion in focus.answer.suggestions
        if (assertion := shown(suggestion)) and continues(assertion, typed, closers)
    ]
    # A runner-up without a value has had no attention yet, and deserves a question of its own.
    if not fitting or not (fitting[0] is focus.answer.suggestions[0] or fitting[0].sure):
        return None
    site = replace(focus.site, span=span, typed=typed)
    suggestions = tuple(replace(each, edit=site.edit(document, [each.assertion.text])) for each in fitting)
    return replace(focus.answer, site=site, suggestions=suggestions)


def _valued(answer: Answer) -> bool:
    return any(suggestion.status is not Status.SKELETON for suggestion in answer.suggestions)


def _note(focus: _Focus, note: str) -> None:
    focus.answer = replace(focus.answer, notes=(note, *focus.answer.notes))
