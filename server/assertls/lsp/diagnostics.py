"""What the static check finds, and the conflicts that runs have found."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lsprotocol import types

from assertls.lsp.client import Client
from assertls.lsp.snapshot import Snapshot, premises
from assertls_engine.check.flaws import Flaw, Rule
from assertls_engine.check.rules import missing
from assertls_engine.sites import TestCase
from assertls_engine.suggestion import Answer, Status, Suggestion
from assertls_engine.text import Span, line_at

SOURCE = "assertls"

_Severity = types.DiagnosticSeverity
# A missing assertion and a placeholder are how every test looks while it is being written.
_SEVERITIES = {
    Rule.MISSING: _Severity.Hint,
    Rule.PLACEHOLDER: _Severity.Hint,
    Rule.SWAPPED: _Severity.Information,
}


@dataclass(frozen=True)
class Conflict:
    version: int
    """The version that the spans and the edits of `answer` refer to."""
    premises: tuple[Span, ...]
    span: Span
    answer: Answer
    sides: tuple[Suggestion, ...]
    """The intent, then what the run showed."""
    found: float = field(default_factory=time.time)


class Diagnostics:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._conflicts: dict[str, list[Conflict]] = {}
        self._published: dict[str, tuple[Snapshot, Sequence[Flaw]]] = {}

    def record(self, snapshot: Snapshot, answer: Answer) -> None:
        """Takes the result of a run in place of what was known about its site."""
        if answer.site is None:
            return
        site, document = answer.site, snapshot.document
        # An empty site has nothing to underline, so its line stands in.
        span = site.span if site.span.start < site.span.end else line_at(document.data, site.span.start)
        kept = [
            conflict
            for conflict in self._conflicts.get(snapshot.uri, ())
            if conflict.version > snapshot.version
            or snapshot.moved(conflict.span, conflict.version) not in (None, span)
        ]
        sides = tuple(each for each in answer.suggestions if each.status is Status.CONFLICT)
        for message in dict.fromkeys(side.conflict for side in sides):
            pair = tuple(side for side in sides if side.conflict == message)
            kept.append(Conflict(snapshot.version, premises(document, site), span, answer, pair))
        self._conflicts[snapshot.uri] = kept

    def conflicts(self, snapshot: Snapshot) -> list[Conflict]:
        """Those whose test is unchanged up to the site, each with its `span` in `snapshot`."""
        return [
            replace(conflict, span=span)
            for conflict in self._conflicts.get(snapshot.uri, ())
            if snapshot.keeps(conflict.premises, conflict.version)
            and (span := snapshot.moved(conflict.span, conflict.version))
        ]

    def drop_conflicts(self, *, but: str | None = None, before: float = math.inf) -> list[str]:
        """Forgets the conflicts found before a time, and returns the URIs of the documents that had any."""
        known = self._conflicts
        self._conflicts = {
            uri: [conflict for conflict in conflicts if uri == but or conflict.found > before]
            for uri, conflicts in known.items()
        }
        return [uri for uri in known if len(self._conflicts[uri]) < len(known[uri])]

    def flaws(self, snapshot: Snapshot) -> Sequence[Flaw] | None:
        """Those that were published for this very version, so that moving the cursor costs no new check."""
        known, flaws = self._published.get(snapshot.uri, (None, None))
        return flaws if known is snapshot else None

    def publish(self, snapshot: Snapshot, flaws: Sequence[Flaw]) -> None:
        self._published[snapshot.uri] = (snapshot, flaws)
        conflicts = self.conflicts(snapshot)
        found = [warning(snapshot, conflict) for conflict in conflicts]
        found += (
            diagnostic(snapshot, flaw)
            for flaw in flaws
            if not any(conflict.span.covers(flaw.span) for conflict in conflicts)
        )
        self._send(snapshot.uri, snapshot.version, found)

    def close(self, uri: str) -> None:
        self._conflicts.pop(uri, None)
        self._published.pop(uri, None)
        self._send(uri, None, [])

    def _send(self, uri: str, version: int | None, diagnostics: Sequence[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics, version=version)
        self._client.connection.text_document_publish_diagnostics(params)


def lacks_assertion(test: TestCase) -> bool:
    """A placeholder shows that the author knows."""
    return not test.asserts and not test.placeholders


def hint(snapshot: Snapshot, test: TestCase) -> types.Diagnostic:
    return diagnostic(snapshot, missing(test))


def warning(snapshot: Snapshot, conflict: Conflict) -> types.Diagnostic:
    return diagnostic(snapshot, Flaw(Rule.CONFLICT, conflict.span, conflict.sides[0].conflict))


def diagnostic(snapshot: Snapshot, flaw: Flaw) -> types.Diagnostic:
    return types.Diagnostic(
        range=snapshot.mapper.range(flaw.span),
        message=flaw.message,
        severity=_SEVERITIES.get(flaw.rule, _Severity.Warning),
        code=flaw.rule.value,
        source=SOURCE,
    )
