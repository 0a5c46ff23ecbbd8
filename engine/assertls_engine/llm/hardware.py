"""What this machine offers a model, found without loading llama.cpp into this process."""

import contextlib
import functools
import importlib.util
import math
import os
from pathlib import Path

import psutil

from assertls_engine.job import Job
from assertls_engine.llm.child import start
from assertls_engine.process import ChildDied

_GPU_BACKENDS = ("cuda", "metal", "vulkan", "hip", "sycl", "musa", "opencl")
_PROBE_SECONDS = 20


@functools.cache
def gpu_memory() -> int:
    """The bytes of memory of the GPUs that the installed llama.cpp can use."""
    spec = importlib.util.find_spec("llama_cpp")
    if spec is None or spec.origin is None:
        return 0
    libraries = Path(os.environ.get("LLAMA_CPP_LIB_PATH") or Path(spec.origin).with_name("lib"))
    if not any(any(libraries.glob(f"*ggml-{backend}*")) for backend in _GPU_BACKENDS):
        return 0
    child = start("devices")
    try:
        return int(child.receive(Job(), _PROBE_SECONDS)["bytes"])
    except (ChildDied, TimeoutError):
        return 0
    finally:
        child.kill()


def cores() -> int:
    """The physical cores that this process may keep busy. More threads than that wait for each other."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    # A container's quota reads as "150000 100000", or "max 100000" when there is none.
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)
