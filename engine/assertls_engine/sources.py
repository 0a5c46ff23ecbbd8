"""A project's source files as the user sees them: an open buffer hides the file on disk."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from assertls_engine.document import Document, Syntax
from assertls_engine.errors import AssertlsError
from assertls_engine.files import read_document
from assertls_engine.job import Job

Summary = TypeVar("Summary")

_FOREIGN = frozenset({"node_modules", "__pycache__", "site-packages"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_BUILD_OUTPUT = frozenset({"target", "build", "out", "dist"})
_BUILD_FILES = frozenset({"pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "setup.py"})


def source_files(root: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """The files under `root` in a fixed order, without hidden folders, environments and build output."""
    for folder, folders, names in os.walk(root):
        if _ENVIRONMENT_MARKS.intersection([*folders, *names]) and Path(folder) != root:
            folders.clear()
            continue
        # Away from a build file, `build` or `target` is an ordinary package name.
        skipped = _FOREIGN | _BUILD_OUTPUT if _BUILD_FILES.intersection(names) else _FOREIGN
        folders[:] = sorted(name for name in folders if name not in skipped and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(suffixes))


class Sources(Generic[Summary]):
    """One summary for each file of a project, made on demand and remade when the file changes.

    A summary is plain data: holding a syntax tree for each file would cost too much memory. Any
    thread may call any method.
    """

    def __init__(
        self,
        root: Path | None,
        syntax: Syntax,
        buffers: Mapping[str, Document],
        summarize: Callable[[Document], Summary],
    ) -> None:
        self.root = root
        self._syntax = syntax
        self._buffers = buffers
        self._summarize = summarize
        self._summaries: dict[Path | str, tuple[object, Summary]] = {}
        self._paths: tuple[Path, ...] | None = None
        self._listing = threading.Lock()

    def paths(self) -> tuple[Path, ...]:
        """The files on disk. The same tuple comes back until a file appears or disappears."""
        with self._listing:
            if self._paths is None:
                self._paths = tuple(source_files(self.root, (self._syntax.suffix,))) if self.root else ()
            return self._paths

    def buffers(self) -> list[Document]:
        """The open documents of this language, on disk or not."""
        return [document for document in list(self._buffers.values()) if document.syntax == self._syntax]

    def document(self, path: Path) -> Document:
        return self._buffer(path) or read_document(path, self._syntax)

    def summary(self, path: Path) -> Summary | None:
        """None if the file is gone, unreadable or beyond a limit."""
        try:
            if buffer := self._buffer(path):
                return self.summary_of(buffer)
            status = path.stat()
            stamp = (status.st_mtime_ns, status.st_size)
            return self._cached(path, stamp, lambda: read_document(path, self._syntax))
        except (OSError, AssertlsError, RecursionError):
            return None

    def summary_of(self, document: Document) -> Summary:
        return self._cached(document.path or document.name, document.data, lambda: document)

    def build(self, job: Job) -> None:
        """Summarizes every file ahead of need."""
        paths = self.paths()
        for done, path in enumerate(paths):
            job.check()
            if done % 100 == 0:
                job.report("Indexing", done / len(paths))
            self.summary(path)

    def changed(self, path: Path) -> None:
        """Notes that a file or folder was created, changed or deleted."""
        self._summaries.pop(path, None)
        with self._listing:
            if self._paths is not None and not (path.is_file() and path in self._paths):
                self._paths = None

    def _buffer(self, path: Path) -> Document | None:
        return next((document for document in self.buffers() if document.path == path), None)

    def _cached(self, key: Path | str, stamp: object, load: Callable[[], Document]) -> Summary:
        entry = self._summaries.get(key)
        if entry is None or entry[0] != stamp:
            entry = self._summaries[key] = (stamp, self._summarize(load()))
        return entry[1]
