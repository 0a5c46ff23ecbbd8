"""Has Pynguin and EvoSuite write suites without assertions, once, into the cache."""

import os
import sys
from pathlib import Path

from assertls_engine.storage import cache_dir
from bench.corpus import Release, call
from bench.libraries import import_root

PYNGUIN = "pynguin==0.48.0"
# A number of generations repeats on any machine, which a time limit does not.
_GENERATIONS = 10


def pynguin_suite(release: Release, module: str, seed: int) -> Path:
    """Pynguin calls the module with random input, so it must be one that touches no file or network."""
    folder = cache_dir("bench", "generated", f"{release.root.name}-{seed}")
    suite = folder / f"test_{module.rpartition('.')[2]}.py"
    if not suite.exists():
        release.prepare()
        options = {
            "project-path": import_root(release),
            "module-name": module,
            "output-path": folder,
            "assertion-generation": "NONE",
            "seed": seed,
            "maximum-iterations": _GENERATIONS,
            "statistics-backend": "NONE",
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        variables = {**os.environ, "PYNGUIN_DANGER_AWARE": "1", "PYTHONHASHSEED": "0"}
        call([python_with(PYNGUIN), "-m", "pynguin", *flags], folder, variables)
    return suite


def python_with(requirement: str) -> Path:
    """The interpreter of an environment that holds just this tool."""
    folder = cache_dir("bench", "tools") / requirement.replace("==", "-")
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (ready := folder / "ready").exists():
        call([sys.executable, "-m", "venv", folder], folder.parent)
        call([python, "-m", "pip", "-q", "install", requirement], folder)
        ready.touch()
    return python
