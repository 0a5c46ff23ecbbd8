"""Cuts source code down to what a prompt shows."""

import re

from assertls_engine.sites import Site
from assertls_engine.text import Edit, Span, apply_edits, decode

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_LINE_LENGTH = 200


def tidy(code: str, margin: str) -> str:
    """With LF line ends, and without the margin, empty lines and the ends of very long ones."""
    lines = (line.removeprefix(margin).rstrip() for line in _LINE_BREAK.split(code))
    return "\n".join(line[:_LINE_LENGTH] for line in lines if line)


def head(code: str, count: int, comment: str) -> str:
    """The first lines and the last, `count` in all."""
    lines = code.split("\n")
    return code if len(lines) <= count else "\n".join([*lines[: count - 2], f"    {comment} ...", lines[-1]])


def tail(code: str, count: int, comment: str) -> str:
    """The signature, the first statements and the latest ones."""
    lines = code.split("\n")
    start = count // 4
    kept = [*lines[:start], f"    {comment} ...", *lines[start + 1 - count :]]
    return code if len(lines) <= count else "\n".join(kept)


def after_site(data: bytes, site: Site) -> str:
    """The rest of the site's test, with a numbered tag for each further placeholder."""
    rest = Span(site.span.end, site.test.span.end)
    later = [span for span in site.test.placeholders if rest.covers(span)]
    tags = [
        Edit(Span(span.start - rest.start, span.end - rest.start), f"<AssertPlaceholder{number}>")
        for number, span in enumerate(later, 2)
    ]
    return decode(apply_edits(data[rest.start : rest.end], tags))
