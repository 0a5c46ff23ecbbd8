"""The two probes of one interpreter, kept warm for the first and the second run."""

import threading
from pathlib import Path

from assertls_engine.errors import AssertlsError, Cancelled
from assertls_engine.job import Job
from assertls_engine.observe.run import IDLE_SECONDS
from assertls_engine.process import Message, turn
from assertls_engine.python.interpreter import Interpreter
from assertls_engine.python.warm import Libraries, WarmProbe


class Probes:
    """Any thread may call any method. Runs take turns."""

    def __init__(self, interpreter: Interpreter, home: Path, timeout: float) -> None:
        libraries = Libraries()
        self._first, self._second = (WarmProbe(interpreter, home, seed, libraries) for seed in (1, 2))
        self._timeout = timeout
        self._sociable: set[Path] = set()
        """The folders whose set-up has been seen to tolerate a second process beside it."""
        self._lock = threading.Lock()
        self._idle: threading.Timer | None = None

    def report(self, request: Message, job: Job, *, second: bool) -> Message:
        with turn(self._lock, job):
            self._stay()
            try:
                return self._report(request, job, second=second)
            finally:
                self._idle = threading.Timer(IDLE_SECONDS, self._rest)
                self._idle.daemon = True
                self._idle.start()

    def close(self) -> None:
        self._stay()
        self._first.close()
        self._second.close()

    def _report(self, request: Message, job: Job, *, second: bool) -> Message:
        probe = self._second if second else self._first
        folder = Path(request["test"]["path"]).parent
        libraries_only = {name: value for name, value in request.items() if name != "test"}
        # A second run nearly always follows, and its imports can load meanwhile.
        if not second and folder in self._sociable:
            self._second.prepare(request)
        elif not second and not self._second.alive:
            self._second.prepare(libraries_only)
        try:
            report = probe.run(request, job, self._timeout)
        except (AssertlsError, Cancelled):
            # An import that never ends is running there too.
            self._second.abandon()
            raise
        if report["alone"]:
            self._sociable.discard(folder)
        else:
            self._sociable.add(folder)
        if not probe.alive:
            # It could not fork. Its successor loads the libraries while nobody waits.
            probe.prepare(libraries_only)
        return report

    def _stay(self) -> None:
        if self._idle is not None:
            self._idle.cancel()

    def _rest(self) -> None:
        with self._lock:
            self.close()
