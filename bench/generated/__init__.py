"""`fill --missing --run` over suites that Pynguin wrote without assertions, judged by plain pytest."""

import argparse
import ast
import json
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from bench.corpus import Release
from bench.corpus.libraries import LIBRARIES, copy_package
from bench.generated.pynguin import pynguin_suite
from bench.harness import Row, measure_each, share
from bench.tools import call

# Pynguin calls them with random input, so these are modules that touch no file and no network.
_MODULES = (
    *("boltons.dictutils", "boltons.setutils", "boltons.statsutils", "boltons.strutils"),
    *("semver.version", "toolz.dicttoolz"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--modules", nargs="+", default=_MODULES, help="of boltons, semver or toolz")
    parser.add_argument("--mutate", action="store_true")


def run(args: argparse.Namespace) -> Row:
    rows = measure_each("generated", args, args.modules, str, lambda module: _measure(module, args))
    tests = [test for row in rows for test in row["tests"]]
    due = [test for test in tests if test["kind"] == "observable"]
    return {
        "tests": {
            kind: sum(test["kind"] == kind for test in tests) for kind in sorted({t["kind"] for t in tests})
        },
        "get_passing_assertions": share(test["filled"] for test in due),
        "get_more_than_a_check_for_none_or_a_type": share(test["filled"] and test["valued"] for test in due),
        "outcome_changed": share(test["changed"] for test in tests),
        "seconds_a_test": round(sum(row["seconds"] for row in rows) / max(len(due), 1), 2),
        "by_module": {
            row["key"]: share(test["filled"] for test in row["tests"] if test["kind"] == "observable")
            for row in rows
        },
        "missed": [f"{test['name']}: {test['notes']}" for test in due if not test["filled"]],
    }


def _measure(module: str, args: argparse.Namespace) -> Row:
    release = LIBRARIES[module.partition(".")[0]]
    source = pynguin_suite(release, module, args.seed).read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        copy_package(release, Path(folder))
        file = Path(folder, "test_generated.py")
        observable = _outcomes(release, file, _observing(source), 1)
        before = _outcomes(release, file, source, 1)
        started = time.perf_counter()
        flags = ["--missing", "--mutate" if args.mutate else "--run", "--write", "--json", "--model", "none"]
        command = [sys.executable, "-m", "assertls", "fill", *flags, f"--python={release.python}", file.name]
        report = json.loads(call(command, file.parent, check=False).stdout)
        seconds = time.perf_counter() - started
        filled = file.read_text("utf-8")
        after = [_outcomes(release, file, filled, seed) for seed in (4001, 4002)]
    notes = {site["test"]: site["notes"] for each in report["files"] for site in each["sites"]}
    rows = []
    for old, new in zip(_tests(ast.parse(source)), _tests(ast.parse(filled)), strict=True):
        checks = _checks(new)
        rows.append(
            {
                "name": f"{module}::{old.name}",
                "kind": _kind(old, before[old.name], observable[old.name]),
                "filled": bool(checks) and all(each[old.name] == "passed" for each in after),
                "valued": any(map(_has_value, checks)),
                "changed": any(each[old.name] != before[old.name] for each in after),
                "checks": [ast.unparse(check) for check in checks],
                "notes": " ".join(notes.get(old.name, ())),
            }
        )
    return {"tests": rows, "seconds": seconds}


def _kind(test: ast.FunctionDef, outcome: str, observing: str) -> str:
    if outcome != "passed":
        return "xfail" if outcome == "skipped" else "failing"
    if _checks(test):
        return "expects an exception"
    return "observable" if observing == "passed" else "every call gives None"


def _observing(source: str) -> str:
    """The suite with each test made to fail unless one of its calls gives something other than None."""
    tree = ast.parse(source)
    for test in _tests(tree):
        for statement in test.body:
            if isinstance(statement, ast.Expr | ast.Assign) and isinstance(statement.value, ast.Call):
                statement.value = ast.Call(ast.Name("_seen"), [statement.value], [])
        opening = ast.parse("_values = []\n_seen = lambda value: _values.append(value) or value").body
        closing = ast.parse("assert any(value is not None for value in _values)").body
        test.body = [*opening, *test.body, *closing]
    return ast.unparse(tree)


def _outcomes(release: Release, file: Path, source: str, seed: int) -> dict[str, str]:
    """`passed`, `skipped` (which xfail is too), `failure` or `error`, by the test's name."""
    file.write_text(source, "utf-8")
    variables = {**os.environ, "PYTHONHASHSEED": str(seed), "PYTHONDONTWRITEBYTECODE": "1"}
    flags = ["-q", "--tb=no", "-p", "no:cacheprovider", "--junitxml=report.xml"]
    call([release.python, "-m", "pytest", *flags, file.name], file.parent, variables, check=False)
    cases = ElementTree.parse(file.with_name("report.xml")).iter("testcase")
    found = {case.get("name", ""): next((part.tag for part in case), "passed") for case in cases}
    return {test.name: found.get(test.name, "error") for test in _tests(ast.parse(source))}


def _tests(tree: ast.Module) -> list[ast.FunctionDef]:
    return [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]


def _checks(test: ast.FunctionDef) -> Sequence[ast.stmt]:
    """Pynguin writes `with` for `pytest.raises` alone."""
    return [node for node in test.body if isinstance(node, ast.Assert | ast.With)]


def _has_value(check: ast.stmt) -> bool:
    text = ast.unparse(check)
    return not text.endswith(("is None", "is not None")) and not text.startswith("assert isinstance(")
