"""Removes real assertions, asks for a whole one without a run, and hands the result to a compiler."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from assertls_engine.checks import Relation
from assertls_engine.job import Job
from assertls_engine.options import Effort, Options
from assertls_engine.suggest import suggest
from assertls_engine.text import apply_edits
from assertls_engine.workspace import Workspace
from bench import corpus
from bench.cases import Case, sample
from bench.harness import Row, measure_each, percentile, share, squeezed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    corpus.add_arguments(parser)
    parser.add_argument("--n", type=int, default=150)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--effort", type=Effort, default=Effort.QUICK)


def run(args: argparse.Namespace) -> Row:
    chosen = corpus.releases(args.language, args.projects)
    cases = sample({release.name: release.cases() for release in chosen}, args.n, args.seed)
    with Workspace(Options(model=args.model)) as workspace:
        rows = measure_each(
            "compile", args, cases, lambda case: case.key, lambda case: _measure(workspace, case, args.effort)
        )
    by_project = {
        each.name: _summary([row for row in rows if row["project"] == each.name]) for each in chosen
    }
    return {**_summary(rows), "by_project": by_project}


def _measure(workspace: Workspace, case: Case, effort: Effort) -> Row:
    document = case.without_assertion()
    workspace.open(document)
    answer = suggest(workspace, document, case.span.start, effort, Job())
    workspace.close_document(document.name)
    actuals = [squeezed(suggestion.assertion.actual) for suggestion in answer.suggestions]
    best = next((suggestion for suggestion in answer.suggestions[:1] if suggestion.writable), None)
    check = best and best.assertion.check
    if check and check.relation is Relation.NOT_NULL and not case.not_null:
        best = None
    error = None
    if best:
        source = apply_edits(document.data, [*best.import_edits, best.edit])
        error = (_javac if document.syntax.name == "java" else _resolve)(case, source)
    return {
        "project": case.project,
        "developer": case.text,
        "ours": best and best.assertion.text,
        "weak": bool(best and check and check.relation.weak),
        "error": error,
        "rank": actuals.index(squeezed(case.actual)) + 1 if squeezed(case.actual) in actuals else None,
        "notes": answer.notes,
        "ms": answer.timings_ms["total"],
    }


def _javac(case: Case, source: bytes) -> str:
    classpath = os.pathsep.join(corpus.RELEASES[case.project].classpath)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, case.path.name).write_bytes(source)
        flags = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-encoding", "UTF-8", "--release", "8"]
        done = corpus.call(["javac", *flags, "-cp", classpath, case.path.name], Path(folder), check=False)
    return done.stderr if done.returncode else ""


def _resolve(case: Case, source: bytes) -> str:
    """Python's own compiler, then the names that ruff finds undefined and did not before."""
    try:
        compile(source, case.path.name, "exec", dont_inherit=True)
    except SyntaxError as error:
        return str(error)
    return "\n".join(_undefined(source) - _undefined(case.document.data))


def _undefined(source: bytes) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test.py").write_bytes(source)
        flags = ["--isolated", "--no-cache", "--exit-zero", "--select=F821", "--output-format=concise"]
        report = corpus.call([sys.executable, "-m", "ruff", "check", *flags, "test.py"], Path(folder)).stdout
    return {line.partition("F821")[2] for line in report.splitlines()} - {""}


def _summary(rows: Sequence[Row]) -> Row:
    return {
        "suggested": share(row["ours"] for row in rows),
        "weak_among_them": share(row["weak"] for row in rows if row["ours"]),
        "compiles": share(not row["error"] for row in rows if row["ours"]),
        "developers_target_first": share(row["rank"] == 1 for row in rows),
        "developers_target_in_top_five": share(row["rank"] for row in rows),
        "median_ms": percentile((row["ms"] for row in rows), 0.5) if rows else None,
    }
