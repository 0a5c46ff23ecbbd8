"""The marks with which an author asks for an assertion or a value."""

import re
from collections.abc import Iterator

from assertls_engine.comments import PLACEHOLDER_COMMENT, PLACEHOLDER_TAG
from assertls_engine.memo import memoized
from assertls_engine.python.code import Code
from assertls_engine.python.forms import form_of, is_open
from assertls_engine.python.statements import PROSE, Statement, masked
from assertls_engine.sites import HOLE
from assertls_engine.text import Span, decode, encode

MARK = re.compile(rb"assert\?|<exp>|<AssertPlaceholder")
# The start of a statement that is, or is about to become, an assertion.
ASSERTION_START = re.compile(r"assert(?![a-z0-9])|[\w.]+\.assert(?![a-z])")


@memoized(8192)
def placeholders_in(code: Code) -> tuple[Span, ...]:
    if not MARK.search(code.source) and b"..." not in code.source:
        return ()
    statements = (code.statements[at].span for at in code.body if is_placeholder(code.statements[at]))
    return tuple(sorted([*statements, *_comments(code)]))


def is_placeholder(statement: Statement) -> bool:
    if is_tag(statement):
        return True
    if HOLE in statement.text and HOLE in masked(statement.text):
        return bool(ASSERTION_START.match(statement.text))
    form = form_of(statement.node) if "..." in statement.text else None
    return form is not None and is_open(form)


def is_tag(statement: Statement) -> bool:
    return bool(PLACEHOLDER_TAG.fullmatch(encode(statement.text)))


def request_in(comment: bytes) -> str | None:
    """What follows `# assert?`; None for an ordinary comment."""
    found = PLACEHOLDER_COMMENT.match(decode(comment[1:]))
    return found[1] if found else None


def _comments(code: Code) -> Iterator[Span]:
    for prose in PROSE.finditer(code.source, code.statements[code.header].span.end):
        span = Span(*prose.span())
        asks = prose[0].startswith(b"#") and request_in(prose[0]) is not None
        if asks and not any(statement.span.covers(span) for statement in code.statements):
            yield span
