"""`verdicts.py TEST SOURCE MUTANTS`, in a copy of a project: prints which mutants the test file kills.

Each mutant is written over the source, as cosmic-ray does. pytest is forked, not started, for each.
"""

import json
import os
import resource
import signal
import sys
from pathlib import Path
from typing import Any

import pytest

# Seconds of CPU time, so that a busy machine kills no mutant.
_SECONDS = 3
_WAIT_SECONDS = 120
_MEMORY = 2 << 30
_FLAGS = ["-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-o", "addopts="]
_FAILING = Path("failing.txt")


def main(test: str, source: Path, mutants: list[str]) -> None:
    _FAILING.write_text("")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    _passes([test], _Failures())
    failing = set(_FAILING.read_text().splitlines())
    if not _passes([test], _Without(failing)):
        sys.exit(f"{test} does not pass on the unchanged source, even without its failing tests.")
    for compiled in source.parent.glob(f"__pycache__/{source.stem}.*"):
        compiled.unlink()
    killed = []
    for mutant in mutants:
        source.write_text(mutant, "utf-8")
        killed.append(not _passes([test, "-x"], _Without(failing)))
    print(json.dumps({"killed": killed, "failing": len({name.partition("[")[0] for name in failing})}))


def _passes(arguments: list[str], plugin: object) -> bool:
    pid = os.fork()
    if pid == 0:
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
        signal.alarm(_WAIT_SECONDS)
        status = pytest.main([*_FLAGS, *arguments], plugins=[plugin])
        os._exit(status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED))
    return os.waitpid(pid, 0)[1] == 0


class _Failures:
    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            with _FAILING.open("a") as file:
                print(report.nodeid, file=file)


class _Without:
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid not in self._names]


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), json.loads(Path(sys.argv[3]).read_text()))
