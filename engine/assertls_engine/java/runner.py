"""Runs a Java test in a warm JVM, one for each module."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.job import Job
from assertls_engine.language import Finding, Runner
from assertls_engine.options import Options


class Runners:
    def __init__(self, root: Path | None, buffers: Mapping[str, Document], options: Options) -> None:
        self._options = options

    def runner(self, document: Document) -> Runner:
        raise AssertlsError("Java tests cannot be run yet.")

    def examine(self, path: Path, job: Job, *, run: bool) -> Sequence[Finding]:
        return ()

    def changed(self, path: Path) -> None:
        """A file or folder was created, changed or deleted on disk."""

    def known_classpath(self, path: Path) -> tuple[Path, ...]:
        return tuple(map(Path, self._options.classpath))

    def close(self) -> None:
        """Ends the JVMs."""
