"""Asks llama.cpp's backends for their GPUs."""

import ctypes
import os
from pathlib import Path

import llama_cpp
from llama_cpp._ctypes_extensions import load_shared_library

from assertls_engine.llm.worker.channel import Channel

# `ggml_backend_dev_type`: a GPU of its own, and one that shares the machine's memory.
GPU_KINDS = (1, 2)


def main() -> None:
    channel = Channel()
    channel.send({"bytes": sum(memory_of(GPU_KINDS))})
    channel.receive()


def memory_of(kinds: tuple[int, ...]) -> list[int]:
    """The total memory of each device of these kinds. The Python bindings do not cover devices."""
    folder = Path(os.environ.get("LLAMA_CPP_LIB_PATH") or Path(llama_cpp.__file__).with_name("lib"))
    registry, base = load_shared_library("ggml", folder), load_shared_library("ggml-base", folder)
    registry.ggml_backend_dev_count.restype = ctypes.c_size_t
    registry.ggml_backend_dev_get.restype = ctypes.c_void_p
    llama_cpp.llama_backend_init()
    sizes = []
    for index in range(registry.ggml_backend_dev_count()):
        device = ctypes.c_void_p(registry.ggml_backend_dev_get(ctypes.c_size_t(index)))
        if base.ggml_backend_dev_type(device) in kinds:
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            sizes.append(total.value)
    return sizes


if __name__ == "__main__":
    main()
