"""Finds the placeholders that analysis made no site of, so that `fill` never passes one over in silence."""

import re
from collections.abc import Sequence

from assertls_engine.comments import PLACEHOLDER_TAG
from assertls_engine.document import Document, ancestors
from assertls_engine.sites import HOLE
from assertls_engine.text import Span

_OUTSIDE = "This placeholder is not at a statement of a test; move it into a test's body."
_BROKEN = "The code around this placeholder does not parse; mend its syntax first."


def stray_placeholders(document: Document, sites: Sequence[Span]) -> list[tuple[Span, str]]:
    """Each placeholder outside `sites`, with the likely reason."""
    comment = re.escape(document.syntax.comment.encode()) + rb"[ \t]*assert\?"
    strays = []
    for match in re.finditer(b"|".join([comment, PLACEHOLDER_TAG.pattern, HOLE.encode()]), document.data):
        span = Span(*match.span())
        if any(site.covers(span) for site in sites):
            continue
        node = document.tree.root_node.descendant_for_byte_range(span.start, span.end)
        around = [node, *ancestors(node)] if node else []
        quoted = any("string" in each.type for each in around[:2])
        mentioned = any("comment" in each.type and each.start_byte < span.start for each in around[:1])
        if not quoted and not mentioned:
            broken = any(each.is_error for each in around) or (
                match[0].endswith(b"?") and document.tree.root_node.has_error
            )
            strays.append((span, _BROKEN if broken else _OUTSIDE))
    return strays
