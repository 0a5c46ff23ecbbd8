"""Runs one Python test of an unsaved buffer in the project's own interpreter."""

import contextlib
import hashlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.files import read_document
from assertls_engine.job import Job
from assertls_engine.language import Finding, Runner
from assertls_engine.observe.run import MAX_CHARACTERS, MAX_ITEMS, Run, Step
from assertls_engine.observe.volatile import Surroundings
from assertls_engine.observe.wire import decode_run
from assertls_engine.options import Options
from assertls_engine.process import Message, turn
from assertls_engine.python.doctor import examine
from assertls_engine.python.interpreter import Interpreter, find_interpreter
from assertls_engine.python.layout import Layout
from assertls_engine.python.marking import mark
from assertls_engine.python.warm import WarmProbe
from assertls_engine.storage import cache_dir

IDLE_SECONDS = 600.0
# The system libraries of macOS may crash in a forked process.
FORK_IS_SAFE = sys.platform not in ("darwin", "win32")


class Runners:
    """The runners of one project: one for each subproject and interpreter."""

    def __init__(self, root: Path | None, buffers: Mapping[str, Document], options: Options) -> None:
        self._root = root
        self._buffers = buffers
        self._options = options
        self._runners: dict[tuple[Path, Interpreter], _Runner] = {}
        self._by_folder: dict[Path, _Runner] = {}
        self._lock = threading.Lock()

    def runner(self, document: Document) -> Runner:
        layout = self._layout(document.path.parent if document.path else None)
        with self._lock:
            known = self._by_folder.get(layout.folder)
            # An editor does not report what happens to an environment, so look again after a failure.
            if known is None or not known.healthy:
                interpreter = find_interpreter(layout.folder, layout.root, self._options.python)
                fresh = _Runner(interpreter, layout, self._buffers, self._options)
                known = self._runners.setdefault((layout.home, interpreter), fresh)
                self._by_folder[layout.folder] = known
            return known

    def examine(self, path: Path, job: Job, *, run: bool) -> Sequence[Finding]:
        return examine(self._layout(path if path.is_dir() else path.parent), self._options, job, run=run)

    def changed(self, path: Path) -> None:
        """The probe checks the sources itself, but any other file may mark a new environment."""
        if path.suffix != ".py" or path.name == "setup.py":
            with self._lock:
                self._by_folder.clear()

    def close(self) -> None:
        with self._lock:
            for runner in self._runners.values():
                runner.close()

    def _layout(self, folder: Path | None) -> Layout:
        folder = folder or self._root or cache_dir("python", "untitled")
        return Layout(folder, self._root if self._root and folder.is_relative_to(self._root) else folder)


class _Runner:
    def __init__(
        self, interpreter: Interpreter, layout: Layout, buffers: Mapping[str, Document], options: Options
    ) -> None:
        self.healthy = True
        self._interpreter = interpreter
        self._layout = layout
        self._buffers = buffers
        self._timeout = options.timeout
        self._first, self._second = (WarmProbe(interpreter, layout.home, seed) for seed in (1, 2))
        self._libraries: dict[str, None] = {}
        self._sociable: set[Path] = set()
        """The folders whose set-up has been seen to tolerate a second process beside it."""
        self._not_unittest: set[tuple[str, ...]] = set()
        self._lock = threading.Lock()
        self._idle: threading.Timer | None = None

    def run(self, document: Document, steps: Sequence[Step], job: Job, *, second: bool) -> Run:
        marked = mark(document, steps)
        with turn(self._lock, job), self._awake():
            self.healthy = False
            request = self._request(document, marked.source, steps)
            report = self._report(request, job, second=second)
            test = (document.name, *steps[0].site.test.classes)
            if not (request["pytest"] or report["collected"] or report["failure"]):
                # It is no `TestCase`, or its imports count on pytest's search path.
                self._not_unittest.add(test)
                report = self._report({**request, "pytest": True}, job, second=second)
            self._check(report, steps[0].site.test.name)
            self.healthy = True
        if report["failure"]:
            line = report["line"] and marked.document_line(report["line"])
            verb, _, cause = report["failure"].partition(": ")
            report["failure"] = f"The test {verb}{f' at line {line}' if line else ''}: {cause}"
        environment = f"{report['framework']} in {self._interpreter.executable}"
        return decode_run(report, environment, Surroundings(self._layout.root, document.text()))

    def close(self) -> None:
        if self._idle is not None:
            self._idle.cancel()
        self._first.close()
        self._second.close()

    def _request(self, document: Document, source: str, steps: Sequence[Step]) -> Message:
        test = steps[0].site.test
        path = document.path or self._layout.root / "test_untitled.py"
        layout = replace(self._layout, folder=path.parent)
        unittest = bool(test.classes) and (document.name, *test.classes) not in self._not_unittest
        owner = hashlib.sha256(os.fsencode(self._interpreter.executable)).hexdigest()[:16]
        return {
            "test": {
                "path": str(path),
                "spellings": _spellings(path),
                "source": source,
                "name": test.name,
                "classes": test.classes,
                "steps": [_encoded(step) for step in steps],
            },
            "pytest": not unittest or layout.uses_pytest(document.data),
            "fork": FORK_IS_SAFE,
            "unsaved": self._unsaved(document),
            "import_paths": [str(folder) for folder in layout.import_paths],
            "settings_files": [os.path.normcase(file) for file in layout.settings_files],
            "libraries": list(self._libraries),
            "limits": {"characters": MAX_CHARACTERS, "items": MAX_ITEMS},
            "cache": str(cache_dir("python", "bytecode", owner)),
        }

    def _report(self, request: Message, job: Job, *, second: bool) -> Message:
        probe = self._second if second else self._first
        folder = Path(request["test"]["path"]).parent
        libraries_only = {name: value for name, value in request.items() if name != "test"}
        # A second run nearly always follows, and its imports can load meanwhile.
        if not second and folder in self._sociable:
            self._second.prepare(request)
        elif not second and not self._second.alive:
            self._second.prepare(libraries_only)
        outcome = probe.run(request, job, self._timeout)
        self._libraries |= dict.fromkeys(outcome["libraries"])
        (self._sociable.discard if outcome["report"]["alone"] else self._sociable.add)(folder)
        if not probe.alive:
            # It could not fork. Its successor loads the libraries while nobody waits.
            probe.prepare({**libraries_only, "libraries": list(self._libraries)})
        report: Message = outcome["report"]
        return report

    def _check(self, report: Message, name: str) -> None:
        executable = self._interpreter.executable
        if report["error"]:
            missing = "ModuleNotFoundError" in report["error"] or "unrecognized arguments" in report["error"]
            mend = (
                "Install the project's test dependencies there, or set `python`" if missing else "Mend that"
            )
            raise AssertlsError(f"The test cannot start in {executable}: {report['error']}. {mend}.")
        if report["collected"] or report["failure"]:
            return
        if report["framework"] == "unittest":
            raise AssertlsError(
                f"{name} is not a method of a `TestCase`, and {executable} has no pytest. "
                "Install pytest there, or set `python`."
            )
        raise AssertlsError(
            f"pytest does not collect {name} from this file. Name it and its class as the project's "
            "other tests are named, or give its class a subclass here."
        )

    def _unsaved(self, tested: Document) -> dict[str, str]:
        unsaved: dict[str, str] = {}
        for buffer in list(self._buffers.values()):
            path = buffer.path
            if path and path != tested.path and buffer.syntax == tested.syntax and _differs(buffer, path):
                unsaved |= dict.fromkeys(_spellings(path), buffer.text())
        return unsaved

    @contextlib.contextmanager
    def _awake(self) -> Iterator[None]:
        if self._idle is not None:
            self._idle.cancel()
        try:
            yield
        finally:
            self._idle = threading.Timer(IDLE_SECONDS, self._rest)
            self._idle.daemon = True
            self._idle.start()

    def _rest(self) -> None:
        with self._lock:
            self.close()


def _encoded(step: Step) -> Message:
    return {
        "looks": [look.actual for look in step.looks],
        "trials": [{"text": trial.text, "imports": trial.imports} for trial in step.trials],
        "names": step.names,
    }


def _spellings(path: Path) -> list[str]:
    """An import may reach a file through a link or not."""
    return list(dict.fromkeys(os.path.normcase(form) for form in (path, path.resolve())))


def _differs(buffer: Document, path: Path) -> bool:
    try:
        return read_document(path, buffer.syntax).data != buffer.data
    except AssertlsError:
        return True
