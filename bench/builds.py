"""Runs edited tests the way their project does: under Maven, or under plain pytest."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.cases import Case
from bench.corpus import Release
from bench.edits import Changes, write_changes
from bench.reports import Execution, executions, pytest_command
from bench.tools import MAVEN, call

ONLY_EDITED = "-Dmaven.compiler.useIncrementalCompilation=false"
"""A copy keeps the files' times, so with this flag Maven compiles only the edited ones again."""


def passing(release: Release, changes: Changes, seeds: Sequence[int] = (1,)) -> set[Case]:
    """The cases whose test passes with all the changes applied, once for each seed, in a copy.

    Changes that share a test fail together, and so do those that share a file that does not compile.
    """
    alive = set(changes)
    for seed in seeds:
        while alive:
            with edited_copy(release, {case: changes[case] for case in alive}) as root:
                output = (_maven if release.language == "java" else _pytest)(release, root, alive, seed)
                results = list(executions(root, root / "target/surefire-reports"))
            broken = not_compiling(alive, output)
            if not broken:
                alive = {case for case in alive if passed(case, results)}
                break
            alive -= broken
    return alive


def cold_command(release: Release, case: Case) -> list[str]:
    """What a developer types to run the one test."""
    if release.language == "java":
        return [*MAVEN, "-o", "test", f"-Dtest={'$'.join(case.classes)}#{case.test}"]
    node = "::".join([str(case.path), *case.classes, case.test])
    return [str(release.python), "-m", "pytest", "-q", "-o", "addopts=", node]


@contextmanager
def edited_copy(release: Release, changes: Changes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / release.root.name
        left_out = shutil.ignore_patterns(".venv", "__pycache__", "surefire-reports")
        shutil.copytree(release.root, root, ignore=left_out)
        write_changes(root, changes)
        yield root


def not_compiling(cases: Iterable[Case], output: str) -> set[Case]:
    """Those in whose file Maven's output reports an error."""
    return {case for case in cases if re.search(rf"ERROR.*{re.escape(case.path.name)}:\[", output)}


def passed(case: Case, results: Sequence[Execution]) -> bool:
    named = [each for each in results if each.name == case.test]
    own = [each for each in named if each.is_of(case)]
    # A test of an abstract class or a mixin runs under the names of its subclasses.
    abstract = any(f"abstract class {name}" in case.document.text() for name in case.classes)
    own = own or [each for each in named if abstract or case.path.stem in each.owners]
    return bool(own) and all(each.failure is None for each in own)


def _maven(_: Release, root: Path, cases: Iterable[Case], __: int) -> str:
    methods = "+".join(sorted({case.test for case in cases}))
    flags = [ONLY_EDITED, f"-Dtest=*#{methods}"]
    env = {**os.environ, "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}
    return call([*MAVEN, "test", *flags], root, env, check=False).stdout


def _pytest(release: Release, root: Path, cases: set[Case], seed: int) -> str:
    # The working directory comes first on the path, so the copy hides the installed project.
    env = {**os.environ, "PYTHONHASHSEED": str(4000 + seed), "NO_NETWORK": "1"}
    return call(pytest_command(release.python, cases), root, env, check=False).stdout
