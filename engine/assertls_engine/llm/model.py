"""A model in a worker process, where a crash of llama.cpp costs one request."""

import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from assertls_engine.errors import AssertlsError, Cancelled
from assertls_engine.job import Job
from assertls_engine.llm.catalogue import ModelFile
from assertls_engine.llm.child import last_line, start
from assertls_engine.llm.requests import Choice, Sample, Sampling
from assertls_engine.options import Options
from assertls_engine.process import Child, ChildDied, Message, turn
from assertls_prompts import Prompt

_STOP_SECONDS = 10.0


@dataclass(frozen=True)
class Placement:
    offloaded: int
    """The number of layers on a GPU."""
    layers: int


class Model:
    """Starts its worker on first use, and again after a crash. Any thread may call any method."""

    def __init__(self, file: ModelFile, options: Options) -> None:
        self.file = file
        self._options = options
        self._turn = threading.Lock()
        self._starting = threading.Lock()
        self._worker: Child | None = None
        self._placement: Placement | None = None
        self._requests = 0
        self._owed_by: float | None = None
        self._closed = False

    @property
    def placement(self) -> Placement | None:
        """None unless the model is loaded."""
        worker = self._worker
        return self._placement if worker is not None and worker.alive else None

    def load(self, job: Job) -> None:
        with turn(self._turn, job):
            self._ready(job)

    def read(self, prompt: Prompt, job: Job) -> None:
        """Computes a prompt, so that a later one pays only for what it adds."""
        self._ask({"read": asdict(prompt)}, job)

    def sample(self, samplings: Sequence[Sampling], job: Job) -> list[list[Sample]]:
        """The distinct samples for each request. All of them are decoded side by side."""
        results = self._ask({"sample": [asdict(sampling) for sampling in samplings]}, job)
        return [[Sample(**sample) for sample in samples] for samples in results]

    def choose(self, choices: Sequence[Choice], job: Job) -> list[list[float]]:
        """For each request, its options' shares, which add up to 1."""
        return list(self._ask({"choose": [asdict(choice) for choice in choices]}, job))

    def close(self) -> None:
        """Ends the worker for good. A request that is under way is cancelled."""
        with self._starting:
            self._closed = True
            if self._worker is not None:
                self._worker.kill()

    def _ask(self, request: Message, job: Job) -> Any:
        with turn(self._turn, job):
            worker = self._ready(job)
            self._requests += 1
            worker.send({"id": self._requests, **request})
            try:
                reply = self._receive(worker, job)
            except BaseException:
                worker.send({"cancel": self._requests})
                self._owed_by = time.monotonic() + _STOP_SECONDS
                raise
        if "error" in reply:
            raise AssertlsError(reply["error"])
        return reply["result"]

    def _ready(self, job: Job) -> Child:
        job.check()
        self._settle(job)
        with self._starting:
            if self._closed:
                raise Cancelled
            if self._worker is None or not self._worker.alive:
                self._restart()
            worker = self._worker
        assert worker is not None
        if self._placement is None:
            # A cancelled job leaves the worker loading, or steady typing would never let it finish.
            job.report(f"Loading {self.file.name}")
            reply = self._receive(worker, job)
            if "error" in reply:
                worker.kill()
                raise AssertlsError(reply["error"])
            self._placement = Placement(**reply)
        return worker

    def _settle(self, job: Job) -> None:
        """Takes the reply to a cancelled request. A worker that is stuck, as in a grammar, is ended."""
        if self._worker is not None and self._owed_by is not None:
            try:
                self._worker.receive(job, max(0.0, self._owed_by - time.monotonic()))
            except (TimeoutError, ChildDied):
                self._worker.kill()
            self._owed_by = None

    def _restart(self) -> None:
        if self._worker is not None:
            self._worker.kill()
        self._placement = None
        self._worker = start("serve")
        threads, layers = self._options.threads, self._options.layers
        self._worker.send({"path": str(self.file.path), "threads": threads, "layers": layers})

    def _receive(self, worker: Child, job: Job) -> Message:
        try:
            return worker.receive(job)
        except ChildDied as death:
            if self._closed:
                raise Cancelled from None
            cause = last_line(death.log) or f"exit status {death.status}"
            raise AssertlsError(
                f"The process of the model {self.file.name} ended ({cause}); "
                "ask again to restart it, or choose a smaller model if memory is short."
            ) from death
