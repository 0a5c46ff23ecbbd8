"""`assertls fill PATH...`: fills every placeholder, and prints a diff or writes the files."""

import argparse
import difflib
import sys
from collections import Counter
from pathlib import Path

from assertls.cli import inputs
from assertls.cli.flags import Commands, add_common, options_for
from assertls.cli.report import suggestion_json
from assertls.cli.terminal import progress, say, show_json
from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.files import saved_form, write_document
from assertls_engine.fill import Filling, Outcome, fill
from assertls_engine.job import Job
from assertls_engine.markers import stray_placeholders
from assertls_engine.text import apply_edits, decode, line_number
from assertls_engine.workspace import Workspace


def register(commands: Commands) -> None:
    parser = commands.add_parser("fill", help="fill every placeholder in files or folders")
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="change the files instead of printing a diff")
    parser.add_argument("--missing", action="store_true", help="also add assertions to tests that have none")
    add_common(parser, run_help="run the tests, and write only assertions that passed")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    paths = inputs.files_of(args.paths)
    tally = _Tally()
    with Workspace(options_for(args, args.paths[0])) as workspace, progress() as job:
        workspace.predictor.missing()
        for path in paths:
            try:
                _fill_file(workspace, path, args, job, tally)
            except AssertlsError as error:
                # One bad file must not cost the work on the others.
                tally.errors.append(str(error))
                say(f"assertls: {error}")
    if args.json:
        show_json(
            {"files": tally.files, "filled": tally.filled.total(), "left": tally.left, "errors": tally.errors}
        )
    if tally.files or not tally.errors:
        say(tally.summary(len(paths)))
    return 2 if tally.errors else 1 if tally.left else 0


class _Tally:
    def __init__(self) -> None:
        self.filled: Counter[str] = Counter()
        self.left = 0
        self.errors: list[str] = []
        self.files: list[dict[str, object]] = []
        self.said: set[str] = set()

    def summary(self, files: int) -> str:
        if not self.filled and not self.left:
            return (
                f"No placeholders in {files} file{'s' * (files != 1)}; mark a site with an `assert?` comment."
            )
        statuses = ", ".join(f"{count} {status}" for status, count in self.filled.most_common())
        return f"{self.filled.total()} filled{f' ({statuses})' if statuses else ''}, {self.left} left."


def _fill_file(workspace: Workspace, path: Path, args: argparse.Namespace, job: Job, tally: _Tally) -> None:
    document = inputs.load(path)
    filling = fill(workspace, document, workspace.options.effort, job, run=args.execute, missing=args.missing)
    text = decode(apply_edits(document.data, filling.edits))
    diff = _diff(document, text) if filling.edits else b""
    if diff and args.write:
        write_document(document, text)
    sites = _sites(document, filling, tally)
    if sites:
        tally.files.append({"path": str(path), "sites": sites, "diff": diff.decode(errors="replace")})
    if not args.write and not args.json:
        sys.stdout.buffer.write(diff)
        sys.stdout.buffer.flush()


def _sites(document: Document, filling: Filling, tally: _Tally) -> list[dict[str, object]]:
    """Reports each site on stderr, and returns the same as JSON."""
    sites: list[dict[str, object]] = []
    for outcome in filling.outcomes:
        line = line_number(document.data, outcome.site.span.end) + 1
        _report(f"{document.name}:{line}", outcome, tally)
        suggestions = [suggestion_json(suggestion) for suggestion in outcome.answer.suggestions]
        notes = list(outcome.answer.notes)
        sites.append(
            {"line": line, "filled": bool(outcome.written), "suggestions": suggestions, "notes": notes}
        )
    for span, reason in stray_placeholders(document, [outcome.site.span for outcome in filling.outcomes]):
        line = line_number(document.data, span.start) + 1
        tally.left += 1
        say(f"{document.name}:{line}: left: {reason}")
        sites.append({"line": line, "filled": False, "suggestions": [], "notes": [reason]})
    return sites


def _report(place: str, outcome: Outcome, tally: _Tally) -> None:
    for suggestion in outcome.written:
        say(f"{place}: {suggestion.status} {suggestion.confidence:.2f}: {suggestion.assertion.text}")
    if outcome.written:
        tally.filled[outcome.written[0].status] += 1
    else:
        tally.left += 1
        say(f"{place}: left: {' '.join(outcome.answer.notes)}")
    for note in outcome.answer.notes:
        if outcome.written and note not in tally.said:
            say(f"note: {note}")
        if outcome.broken and note not in tally.errors:
            tally.errors.append(note)
        tally.said.add(note)


def _diff(document: Document, text: str) -> bytes:
    """A patch for the file as it is saved, so that `patch -p0` applies it."""
    before, after = (saved_form(document, each) for each in (document.text(), text))
    if b"\0" in before:
        # UTF-16 has no lines to a patch tool, so at least a person can read it.
        before, after = document.data, text.encode(errors="replace")
    name = document.name.encode(errors="surrogateescape")
    lines = difflib.diff_bytes(difflib.unified_diff, _lines(before), _lines(after), name, name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _lines(data: bytes) -> list[bytes]:
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])
