"""Runs edited tests the way their project does: under Maven, or under plain pytest."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from assertls_engine.text import Edit, apply_edits
from bench.cases import Case
from bench.corpus import MAVEN, Release, call

Changes = Mapping[Case, Sequence[Edit]]


def passing(release: Release, changes: Changes, seeds: Sequence[int] = (1,)) -> set[Case]:
    """The cases whose test passes with all the changes applied, once for each seed, in a copy.

    Changes that share a test fail together, and so do those that share a file that does not compile.
    """
    alive = set(changes)
    for seed in seeds:
        while alive:
            with _copy(release, {case: changes[case] for case in alive}) as root:
                output = (_maven if release.language == "java" else _pytest)(release, root, alive, seed)
                results = list(_results(root))
            broken = {case for case in alive if re.search(rf"ERROR.*{re.escape(case.path.name)}:\[", output)}
            if not broken:
                alive = {case for case in alive if _passed(case, results)}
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
def _copy(release: Release, changes: Changes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / release.root.name
        left_out = shutil.ignore_patterns(".venv", "__pycache__", "surefire-reports")
        shutil.copytree(release.root, root, ignore=left_out)
        edits: dict[Path, set[Edit]] = defaultdict(set)
        for case, own in changes.items():
            edits[case.path].update(own)
        for document, path in {(case.document, case.path) for case in changes}:
            text = apply_edits(document.data, edits[path]).decode()
            (root / path).write_bytes(text.encode(document.encoding))
        yield root


def _maven(_: Release, root: Path, cases: Iterable[Case], __: int) -> str:
    methods = "+".join(sorted({case.test for case in cases}))
    # The copy keeps the files' times, so only the edited ones are compiled again.
    flags = ["-Dmaven.compiler.useIncrementalCompilation=false", f"-Dtest=*#{methods}"]
    env = {**os.environ, "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}
    return call([*MAVEN, "test", *flags], root, env, check=False).stdout


def _pytest(release: Release, root: Path, cases: set[Case], seed: int) -> str:
    # The working directory comes first on the path, so the copy hides the installed project.
    env = {**os.environ, "PYTHONHASHSEED": str(4000 + seed), "NO_NETWORK": "1"}
    names = " or ".join(sorted({case.test for case in cases}))
    flags = ["-o", "addopts=", "--continue-on-collection-errors", "--junitxml=TEST-pytest.xml", "-k", names]
    files = sorted({case.path for case in cases})
    return call([release.python, "-m", "pytest", "-q", *flags, *files], root, env, check=False).stdout


def _results(root: Path) -> Iterator[tuple[list[str], str, bool]]:
    """For each run that was not skipped: the parts of its class name, its name and whether it passed."""
    for report in [*root.glob("TEST-*.xml"), *root.glob("target/surefire-reports/TEST-*.xml")]:
        for test in ElementTree.parse(report).iter("testcase"):
            if test.find("skipped") is None:
                name = re.split(r"[({\[]", test.get("name", ""))[0]
                passed = test.find("failure") is None and test.find("error") is None
                yield re.split(r"[.$]", test.get("classname", "")), name, passed


def _passed(case: Case, results: Sequence[tuple[list[str], str, bool]]) -> bool:
    named = [(parts, passed) for parts, name, passed in results if name == case.test]
    owners = {case.path.stem, *case.classes}
    verdicts = [passed for parts, passed in named if owners <= set(parts)]
    # A test of an abstract class or a mixin runs under the names of its subclasses.
    abstract = any(f"abstract class {name}" in case.document.text() for name in case.classes)
    verdicts = verdicts or [passed for parts, passed in named if abstract or case.path.stem in parts]
    return bool(verdicts) and all(verdicts)
