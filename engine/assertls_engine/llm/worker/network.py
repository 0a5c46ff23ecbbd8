"""A loaded model and its context: tokens in, logits out."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from assertls_engine.errors import AssertlsError, Cancelled
from assertls_engine.llm.worker.devices import GPU_KINDS, memory_of

Logits = NDArray[np.float32]

CELLS = 4096
SEQUENCES = 48
BATCH = 256

_FULL, _ABORTED = 1, 2
_LOG_ERROR = 4


class Full(Exception):
    """The context has no room for the batch."""


@dataclass
class Cell:
    """One token to compute, for all the sequences that have it at that position."""

    token: int
    position: int
    sequences: list[int] = field(default_factory=list)
    wanted: bool = False
    logits: Logits | None = None


class Network:
    def __init__(self, path: str, threads: int, layers: int, cancelled: Callable[[], bool]) -> None:
        self._cancelled = cancelled
        self._errors: list[str] = []
        # llama.cpp holds these callbacks by address only, so they must be kept alive here.
        self._log = llama_cpp.llama_log_callback(self._keep_error)
        self._abort = llama_cpp.ggml_abort_callback(lambda _data: cancelled())
        llama_cpp.llama_log_set(self._log, ctypes.c_void_p())
        gpu = bool(memory_of(GPU_KINDS)) and layers != 0
        self.model = self._load(path, layers if gpu else 0)
        self.layers = llama_cpp.llama_model_n_layer(self.model)
        self.offloaded = 0 if not gpu else self.layers if layers < 0 else min(layers, self.layers)
        self.window = min(CELLS, llama_cpp.llama_model_n_ctx_train(self.model))
        self.computed = 0
        self._context = self._open(path, threads, gpu)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, SEQUENCES)
        self._size = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(self.model))

    def compute(self, cells: Sequence[Cell]) -> None:
        """Gives the wanted cells their logits. What was computed before `Cancelled` or `Full` stays."""
        for start in range(0, len(cells), BATCH):
            self._decode(cells[start : start + BATCH])

    def branch(self, source: int, target: int, length: int) -> None:
        """Makes `target` the first `length` tokens of `source`. The two share those cells."""
        self.erase(target)
        if length:
            llama_cpp.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def erase(self, sequence: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def length(self, sequence: int) -> int:
        return int(llama_cpp.llama_memory_seq_pos_max(self._memory, sequence)) + 1

    def _decode(self, cells: Sequence[Cell]) -> None:
        if self._cancelled():
            raise Cancelled
        batch = self._batch
        batch.n_tokens = len(cells)
        for row, cell in enumerate(cells):
            batch.token[row], batch.pos[row], batch.logits[row] = cell.token, cell.position, cell.wanted
            batch.n_seq_id[row] = len(cell.sequences)
            for column, sequence in enumerate(cell.sequences):
                batch.seq_id[row][column] = sequence
        self._errors.clear()
        status = llama_cpp.llama_decode(self._context, batch)
        if status == _ABORTED:
            raise Cancelled
        if status == _FULL:
            raise Full
        if status:
            raise AssertlsError(f"The model failed ({self._cause()}); try a smaller one, or fewer `layers`.")
        self.computed += len(cells)
        for row, cell in enumerate(cells):
            if cell.wanted:
                logits = llama_cpp.llama_get_logits_ith(self._context, row)
                cell.logits = np.ctypeslib.as_array(logits, (self._size,)).copy()

    def _load(self, path: str, layers: int) -> llama_cpp.llama_model_p:
        settings = llama_cpp.llama_model_default_params()
        settings.n_gpu_layers = layers
        model = llama_cpp.llama_model_load_from_file(os.fsencode(path), settings)
        if not model:
            raise AssertlsError(
                f"Cannot load the model {path} ({self._cause()}); "
                "delete it and run `assertls models pull`, or choose another."
            )
        if llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(model):
            raise AssertlsError(
                f"The model {path} has recurrent layers, which cannot branch from a shared prompt; "
                "choose one from `assertls models list`."
            )
        return llama_cpp.llama_model_p(model)

    def _open(self, path: str, threads: int, gpu: bool) -> llama_cpp.llama_context_p:
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx, settings.n_seq_max = CELLS, SEQUENCES
        settings.n_batch = settings.n_ubatch = BATCH
        settings.n_threads = settings.n_threads_batch = threads
        # One pool of cells for all sequences is what lets them share a prefix without copying it.
        settings.kv_unified = settings.swa_full = True
        settings.op_offload = gpu
        settings.abort_callback = self._abort
        context = llama_cpp.llama_init_from_model(self.model, settings)
        if not context:
            raise AssertlsError(
                f"Cannot start the model {path} ({self._cause()}); try a smaller one, or fewer `layers`."
            )
        return llama_cpp.llama_context_p(context)

    def _keep_error(self, level: int, text: bytes, _data: object) -> None:
        if level == _LOG_ERROR:
            self._errors.append(text.decode(errors="replace").strip())
            print(self._errors[-1], file=sys.stderr, flush=True)

    def _cause(self) -> str:
        # The first error is the cause; those after it say which callers gave up.
        return self._errors[0].partition(": ")[2] or self._errors[0] if self._errors else "no reason given"
