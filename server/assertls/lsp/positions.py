"""Converts between the engine's offsets and the client's positions.

An offset counts bytes of the UTF-8 text. A position is a line and a count of code units within it: bytes
in UTF-8, 16-bit units in UTF-16, code points in UTF-32. Lines end at CR, LF or CRLF and at nothing else.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from lsprotocol import types

from assertls_engine.text import Edit, Span, decode, encode, line_at, line_starts


class Encoding(StrEnum):
    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def units(self, character: str) -> int:
        if self is Encoding.UTF8:
            return len(encode(character))
        return 2 if self is Encoding.UTF16 and ord(character) > 0xFFFF else 1


@dataclass(frozen=True)
class Mapper:
    data: bytes = field(repr=False)
    encoding: Encoding

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line or of the text, or inside a character, moves back."""
        if position.line >= len(self._starts):
            return len(self.data)
        line = line_at(self.data, self._starts[position.line])
        text = self.data[line.start : line.end]
        if text.isascii():
            return min(line.start + position.character, line.end)
        offset, left = line.start, position.character
        for character in decode(text):
            left -= self.encoding.units(character)
            if left < 0:
                break
            offset += len(encode(character))
        return offset

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        text = self.data[self._starts[line] : offset]
        units = len(text) if text.isascii() else sum(map(self.encoding.units, decode(text)))
        return types.Position(line, units)

    def span(self, range_: types.Range) -> Span:
        return Span(*sorted((self.offset(range_.start), self.offset(range_.end))))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.text)

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.data)
