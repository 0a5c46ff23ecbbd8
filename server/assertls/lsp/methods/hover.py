"""`textDocument/hover`: explains a site, or an assertion that was suggested. It starts no work."""

from lsprotocol import types

from assertls.lsp.advisor import OPEN_KINDS
from assertls.lsp.explain import explain
from assertls.lsp.session import Session
from assertls.lsp.snapshot import Snapshot
from assertls_engine.options import Effort
from assertls_engine.suggest import suggest
from assertls_engine.suggestion import Answer, Suggestion


async def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    snapshot = session.snapshots.get(params.text_document.uri)
    if snapshot is None:
        return None
    offset = snapshot.mapper.offset(params.position)
    here = await session.work.instant(
        lambda job: suggest(session.workspace, snapshot.document, offset, Effort.INSTANT, job)
    )
    explained = _explained(session, snapshot, offset, here)
    if here.site is None or explained is None:
        return None
    content = explain(*explained, snapshot.document.syntax.name, markdown=session.client.can.markdown_hover)
    return types.Hover(content, snapshot.mapper.range(here.site.span))


def _explained(
    session: Session, snapshot: Snapshot, offset: int, here: Answer
) -> tuple[Answer, Suggestion | None] | None:
    for conflict in session.diagnostics.conflicts(snapshot):
        if conflict.span.touches(offset):
            return conflict.answer, conflict.sides[0]
    if here.site is None:
        return None
    if here.site.kind in OPEN_KINDS:
        answer = session.advisor.at(snapshot, here.site) or here
        return answer, next(iter(answer.suggestions), None)
    offer = session.offers.of(snapshot.uri, here.site.test, snapshot.document.text(here.site.span))
    return (offer.answer, offer.suggestion) if offer else None
