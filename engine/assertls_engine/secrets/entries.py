"""Reads names and values from a settings file of any common format, also one that does not parse."""

import contextlib
import json
import re
from collections.abc import Iterator

_NAME = r"(?<![\w.-])([A-Za-z_][\w.-]{0,60})"
_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'[^'\n]*+'"""
_QUOTED_PAIR = re.compile(rf"""{_NAME}["']?\]?[ \t]*(?:: *\w+ *=|[:=])[ \t]*({_QUOTED})""")
_PAIRS = (
    _QUOTED_PAIR,
    # The rest of a line, or the next line after the start of a YAML block.
    re.compile(rf"""{_NAME}[ \t]*[:=][ \t]*(?:[|>][-+]?\r?\n[ \t]*)?([^\s"'{{\[].*)"""),
    re.compile(rf"<{_NAME}>([^<>\n]+)</"),
    # A name and a value as two attributes, as in Spring's XML and in Kubernetes.
    re.compile(rf"""(?:name|key)[:=] *["']?{_NAME}["']?\s+value[:=] *({_QUOTED}|\S+)"""),
)
_LISTED = re.compile(rf"""{_NAME}["']?[ \t]*[:=][ \t]*\[([^][]*)\]""")
_NETRC_PAIR = re.compile(r"(?<!\S)(password)\s+(\S+)")
_COMMENT_LINE = re.compile(r"^[ \t]*[#;!].*", re.MULTILINE)
_COMMENT = re.compile(r"\s+[#;].*")


def entries_in(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    """In code and in JSON only a quoted string is a value."""
    quoted = file_name.endswith((".py", ".json"))
    text = _COMMENT_LINE.sub("", text)
    for name, items in _LISTED.findall(text):
        yield from ((name, _value(item)) for item in re.findall(_QUOTED, items))
    if file_name.endswith(("pgpass", "pgpass.conf")):
        yield from (("password", line.rpartition(":")[2]) for line in text.split())
    for pattern in [_NETRC_PAIR] if file_name.endswith("netrc") else [_QUOTED_PAIR] if quoted else _PAIRS:
        for name, written in pattern.findall(text):
            yield name, _value(written.strip())


def _value(written: str) -> str:
    if len(written) < 2 or written[0] not in "'\"" or written[-1] != written[0]:
        return _COMMENT.sub("", written)
    with contextlib.suppress(ValueError):
        return str(json.loads(written))
    return written[1:-1]
