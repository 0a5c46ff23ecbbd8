"""Finishes an accepted item: ghost text can carry no imports, and cannot remove a placeholder."""

from assertls.lsp.ghost import Lead
from assertls.lsp.offers import Offer
from assertls.lsp.session import Session
from assertls.lsp.snapshot import Snapshot
from assertls_engine.errors import AssertlsError
from assertls_engine.text import Edit, Span, encode
from assertls_engine.workspace import Workspace


async def accepted(session: Session, number: int) -> None:
    offer = session.offers.take(number)
    if offer is None or offer.uri not in session.snapshots:
        return
    before = session.snapshots[offer.uri]
    imports = await session.work.instant(lambda _: _import_edits(session.workspace, before, offer))
    snapshot = session.snapshots.get(offer.uri, before)
    edits = snapshot.moved_edits(imports, offer.version)
    if edits is None:
        raise AssertlsError(f"The imports changed meanwhile; add `{' '.join(offer.imports)}` yourself.")
    start = offer.start_in(snapshot)
    if start is not None:
        edits += _lead_edits(snapshot, start, offer.lead)
        if offer.whole:
            _prepare_next(session, snapshot, edits, start, offer)
    if edits:
        # The user may be typing on already. That cannot move these edits, so no version must hold them up.
        edit = session.client.workspace_edit(snapshot, edits, versioned=False)
        await session.client.apply(edit, "Finish the assertion")


def _lead_edits(snapshot: Snapshot, start: int, lead: Lead | None) -> list[Edit]:
    if lead is None or not snapshot.document.data.startswith(encode(lead.text), start):
        return []
    return [Edit(Span(start, start + len(encode(lead.text))), lead.kept)]


def _import_edits(workspace: Workspace, snapshot: Snapshot, offer: Offer) -> list[Edit]:
    """They refer to the offered version, where the site is sure to be found."""
    document = snapshot.as_of(offer.version) if offer.imports else None
    scene = workspace.project(document).scene_at(document, offer.cursor) if document else None
    return list(scene.import_edits(offer.imports)) if scene else []


def _prepare_next(session: Session, snapshot: Snapshot, edits: list[Edit], start: int, offer: Offer) -> None:
    document, end = snapshot.document, start + len(encode(offer.suggestion.edit.text))
    for edit in sorted(edits, key=lambda edit: edit.span)[::-1]:
        document = document.edited(edit)
        if edit.span.start < start:
            end += len(encode(edit.text)) - (edit.span.end - edit.span.start)
    session.advisor.prepare(document, min(end, len(document.data)))
