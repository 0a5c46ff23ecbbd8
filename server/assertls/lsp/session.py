"""All state of one connection, and what follows when a document, a file or a setting changes."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from weakref import WeakSet

from assertls.lsp import disk
from assertls.lsp.advisor import Advisor
from assertls.lsp.client import Client
from assertls.lsp.configuration import Configuration, no_runs
from assertls.lsp.courtesy import Courtesy
from assertls.lsp.diagnostics import Diagnostics
from assertls.lsp.model import Model
from assertls.lsp.offers import Offers
from assertls.lsp.snapshot import Snapshot
from assertls.lsp.work import Work
from assertls.settings import FILE_NAME
from assertls_engine.check.review import Review, review
from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.job import Job
from assertls_engine.language import Project
from assertls_engine.listing import is_home
from assertls_engine.options import RunMode
from assertls_engine.sites import TestCase
from assertls_engine.suggestion import Answer
from assertls_engine.workspace import Workspace

_REVIEW_SECONDS = 0.3


class Session:
    def __init__(self, client: Client, configuration: Configuration) -> None:
        self.client = client
        self.configuration = configuration
        self.workspace = Workspace(configuration.load().options)
        self.work = Work(client, self.announce_status)
        self.model = Model(client, self.workspace, self.work, self.announce_status, self._model_arrived)
        self.advisor = Advisor(client, configuration, self.workspace, self.work, self.model, self.ran)
        self.diagnostics = Diagnostics(client)
        self.offers = Offers()
        self.courtesy = Courtesy()
        self.snapshots: dict[str, Snapshot] = {}
        self._pollers: dict[Path, disk.Poller] = {}
        self._reviews: dict[str, asyncio.Task[None]] = {}
        self._indexed: WeakSet[Project] = WeakSet()
        self._announced: dict[str, object] = {}
        self._settings_unreadable = False

    @property
    def may_run(self) -> bool:
        return self.workspace.options.run is not RunMode.NEVER

    def status(self) -> dict[str, object]:
        run = self.workspace.options.run
        return {**self.model.status(), "busy": self.work.busy, "run": run.value, "live": run is RunMode.LIVE}

    def announce_status(self) -> None:
        if self.client.can.notifications and (status := self.status()) != self._announced:
            self._announced = status
            self.client.notify("assertls/status", status)

    async def tests(self, snapshot: Snapshot) -> Sequence[TestCase]:
        document = snapshot.document
        return await self.work.instant(lambda _: self.workspace.project(document).tests(document))

    async def review(self, snapshot: Snapshot, *, background: bool = False) -> Review:
        def look(job: Job) -> Review:
            return review(self.workspace.project(snapshot.document), snapshot.document, job)

        return await self.work.instant(self.courtesy.yielding(look) if background else look)

    def update(self, snapshot: Snapshot) -> None:
        """A document was opened or edited."""
        if self._settings_unreadable:
            # Nothing watches the user's own file, which may have been corrected by now.
            self.reconfigure()
        edited = snapshot.uri in self.snapshots
        self.snapshots[snapshot.uri] = snapshot
        self.workspace.open(snapshot.document)
        self.advisor.edited(snapshot)
        self._review(snapshot.uri, _REVIEW_SECONDS if edited else 0)
        if edited:
            self._drop_conflicts(but=snapshot.uri)

    def remove(self, uri: str) -> None:
        if self.snapshots.pop(uri, None):
            self._reviews.pop(uri).cancel()
            self.workspace.close_document(uri)
            self.advisor.forget()
            self.diagnostics.close(uri)

    def ran(self, snapshot: Snapshot, answer: Answer) -> None:
        self.diagnostics.record(snapshot, answer)
        self._review(snapshot.uri, 0)

    def files_changed(self, paths: Iterable[Path]) -> None:
        changed = {path for path in paths if disk.matters(path, self.configuration.root)}
        for path in changed:
            self.workspace.changed(path)
        if any(path.name == FILE_NAME for path in changed):
            self.reconfigure()
        # Saving a buffer tells nothing new, and some editors save at every pause.
        unseen = changed - {snapshot.document.path for snapshot in self.snapshots.values()}
        if files := [path for path in unseen if path.suffix]:
            self.advisor.forget()
            # The news of a change may come after a run that has already seen it.
            self._drop_conflicts(before=max(map(disk.changed_by, files)))

    def reconfigure(self) -> None:
        loaded = self.configuration.load()
        for warning in loaded.warnings:
            self.client.warn_once(warning)
        self._settings_unreadable = bool(loaded.unreadable)
        if loaded.unreadable:
            self.client.warn_once(no_runs(loaded))
        if loaded.options != self.workspace.options:
            could_run = self.may_run
            self.workspace.configure(loaded.options)
            self.advisor.forget()
            for uri in self.snapshots:
                self._review(uri, 0)
            if could_run != self.may_run and self.client.can.refreshes_lenses:
                self.client.connection.workspace_code_lens_refresh(None)
        self.configuration.arrived.set()
        self.announce_status()

    def close(self) -> None:
        """Ends all work, and every process that it started."""
        self.work.close()
        self.workspace.close()

    def _model_arrived(self) -> None:
        """The answer at hand was made without it."""
        self.advisor.forget()

    def _drop_conflicts(self, but: str | None = None, before: float = math.inf) -> None:
        """The change may be the very fix, and only another run could tell."""
        for uri in self.diagnostics.drop_conflicts(but=but, before=before):
            self._review(uri, 0)

    def _review(self, uri: str, delay: float) -> None:
        if uri in self.snapshots:
            if pending := self._reviews.get(uri):
                pending.cancel()
            self._reviews[uri] = self.work.spawn(self._review_after(self.snapshots[uri], delay))

    async def _review_after(self, snapshot: Snapshot, delay: float) -> None:
        """Publishes diagnostics. A document with tests also starts what its suggestions will need."""
        await asyncio.sleep(delay)
        await self.configuration.arrived.wait()
        try:
            found = await self.review(snapshot, background=True)
        except AssertlsError:
            self.diagnostics.publish(snapshot, ())
            raise
        self.diagnostics.publish(snapshot, found.flaws)
        if not found.surveys:
            return
        project = self.workspace.project(snapshot.document)
        if project not in self._indexed:
            self._indexed.add(project)
            self.work.spawn(self.work.slow(self.courtesy.yielding(project.index), "Indexing the project"))
        if (poller := self._poller(snapshot.document)) and poller.claim():
            self.work.spawn(self._poll(poller))
        self.model.introduce()

    def _poller(self, document: Document) -> disk.Poller | None:
        """That of the editor's folder, or of the file's project if that folder is elsewhere or the home."""
        if self.client.can.watches_files or document.path is None:
            return None
        root = self.configuration.root
        if root is None or is_home(root) or not document.path.is_relative_to(root):
            root = self.workspace.root_of(document.syntax.name, document.path)
        return self._pollers.setdefault(root, disk.Poller(root))

    async def _poll(self, poller: disk.Poller) -> None:
        self.files_changed(await self.work.instant(self.courtesy.yielding(poller.changes)))
