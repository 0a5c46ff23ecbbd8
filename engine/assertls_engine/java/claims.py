"""Describes the assertions of one test for `check`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from assertls_engine.check.survey import Claim, Fix, Operand, Shape, Verb, swapping
from assertls_engine.document import text_of
from assertls_engine.java.cases import Method
from assertls_engine.java.hosts import HOSTS, Library, offers
from assertls_engine.java.slips import guard_of, soft_slips
from assertls_engine.java.syntax import (
    INTEGERS,
    LITERALS,
    arguments,
    bare,
    child,
    field_text,
    is_literal,
    parts,
)
from assertls_engine.text import Edit, Span, decode

_HEAD = re.compile(rb"\b(assert\w*|fail|verify|then)\s*\(|\bassert\s")
_PRIMITIVES = re.compile(rb"\b(?:int|long|short|byte|char|boolean|(float|double))\s+([\w$]+)\s*[=;:,)]")
_CLASSIC = {
    "assertTrue": Verb.TRUE,
    "assertFalse": Verb.FALSE,
    "assertNull": Verb.NULL,
    "assertNotNull": Verb.NOT_NULL,
    **dict.fromkeys(("assertEquals", "assertArrayEquals", "assertIterableEquals"), Verb.EQUAL),
    "assertSame": Verb.SAME,
    **dict.fromkeys(("assertNotEquals", "assertNotSame"), Verb.DIFFERENT),
}
_MATCHERS = {
    "isTrue": Verb.TRUE,
    "isFalse": Verb.FALSE,
    **dict.fromkeys(("isNull", "nullValue"), Verb.NULL),
    **dict.fromkeys(("isNotNull", "notNullValue"), Verb.NOT_NULL),
    **dict.fromkeys(("isEqualTo", "is", "equalTo"), Verb.EQUAL),
    **dict.fromkeys(("isSameAs", "isSameInstanceAs", "sameInstance"), Verb.SAME),
    "isNotEqualTo": Verb.DIFFERENT,
    **dict.fromkeys(("isGreaterThanOrEqualTo", "isAtLeast"), Verb.AT_LEAST),
}
_UNARY = (Verb.TRUE, Verb.FALSE, Verb.NULL, Verb.NOT_NULL)
_OPERATORS = {"==": Verb.SAME, "!=": Verb.DIFFERENT, ">=": Verb.AT_LEAST}
# The steps of a fluent assertion that only prepare a later one.
_PREPARING = re.compile(
    r"as|describedAs|with(?:FailMessage|Representation)|overridingErrorMessage|using\w+|ignoring\w+|that"
)
_SUBJECTS = re.compile(r"assertThat(?!ThrownBy)\w*|assertWithMessage|then")
_NAME = re.compile(r"[\w$.]+")
_CONSTANT = re.compile(r"(?:[\w$]+\.)*(?:[A-Z][A-Z\d_]+|class)")
_READING = re.compile(r"[a-z_][\w$]*(?:\.[\w$]+(?:\(\))?)*\(\)")
_MOVING = re.compile(
    r"next|read|poll|pop|take|remove|clone|copy|build|create|new|generate|random", re.IGNORECASE
)
_TOLERANCE = re.compile(r"[\d.][\w.+-]*|[\w.]*(?:delta|eps|tol|precision|accuracy)\w*", re.IGNORECASE)
_FIXED = {"true": True, "false": False, "null_literal": None}


@dataclass(frozen=True)
class Hosts:
    """Where a file's assertion functions come from."""

    imports: tuple[str, ...]
    static_imports: tuple[str, ...]
    own: frozenset[str]
    """Its own methods that are named like assertions, which hide every import."""
    known: dict[tuple[str, str], Library | None] = field(default_factory=dict, compare=False)

    def library(self, qualifier: str, name: str) -> Library | None:
        """None unless the call is sure to reach a known library."""
        if (qualifier, name) not in self.known:
            self.known[qualifier, name] = next(
                (HOSTS[h] for h in self._hosts(qualifier, name) if h in HOSTS), None
            )
        return self.known[qualifier, name]

    def _hosts(self, qualifier: str, name: str) -> list[str]:
        if qualifier:
            named = [line for line in self.imports if line.endswith(f".{qualifier}")]
            return named or [
                qualifier,
                *(line[:-1] + qualifier for line in self.imports if line.endswith("*")),
            ]
        if name in self.own:
            return []
        if named := [line.rpartition(".")[0] for line in self.static_imports if line.endswith(f".{name}")]:
            return named if all(host in HOSTS for host in named) else []
        inherited = [line for line in self.imports if line.endswith((".TestCase", ".WithAssertions"))]
        wildcards = [line[:-2] for line in self.static_imports if line.endswith("*")]
        hosts = [host for host in (*inherited, *wildcards) if offers(host, name)]
        # With two wildcards, the number of arguments decides whose `assertThat` it is.
        return sorted(hosts, key=lambda host: "That" in name and HOSTS[host].classic)


def claims_of(method: Method, mask: bytes, hosts: Hosts) -> tuple[Claim, ...]:
    """`mask` is the method's source without its strings and comments."""
    return tuple(_Reader(method, mask, hosts).claims())


class _Reader:
    def __init__(self, method: Method, mask: bytes, hosts: Hosts) -> None:
        self._node = method.node
        self._source = method.source
        self._origin = method.node.start_byte
        self._mask = mask
        self._hosts = hosts
        self._primitives = {decode(name): not real for real, name in _PRIMITIVES.findall(mask)}

    def claims(self) -> Iterator[Claim]:
        nested = b"try" in self._mask or b"->" in self._mask or b"@Override" in self._mask
        doomed = b"expected" in self._mask[: self._mask.find(b"{")]
        for head in _HEAD.finditer(self._mask):
            node = self._node.descendant_for_byte_range(
                self._origin + head.start(), self._origin + head.end()
            )
            if node is None or node.has_error or (claim := self._claim(node, decode(head[1] or b""))) is None:
                continue
            claim.guarded = doomed
            yield guard_of(claim, node, self._node) if nested else claim
        if b"SoftAssert" in self._mask:
            yield from soft_slips(self._mask)

    def _claim(self, node: Node, name: str) -> Claim | None:
        if node.type == "assert_statement":
            return self._condition(self._span(node), parts(node)[0])
        if node.type != "method_invocation":
            return None
        span, qualifier = self._span(node), field_text(node, "object")
        library = self._hosts.library(qualifier, name)
        if library and _SUBJECTS.fullmatch(name):
            return (
                self._fluent(node, library)
                if not library.classic and library is not Library.HAMCREST
                else self._hamcrest(node)
            )
        whole = self._mask.startswith(b";", span.end)
        span = Span(span.start, span.end + whole)
        if name == "verify":
            mockito = (
                any(line.startswith("org.mockito.") for line in self._hosts.static_imports)
                and name not in self._hosts.own
            )
            imported = not any(
                line.endswith((".verify", "EasyMock.*")) and "mockito." not in line
                for line in self._hosts.static_imports
            )
            named = any(line.endswith(("Mockito.verify", "Mockito.*")) for line in self._hosts.static_imports)
            if (
                whole
                and _is_statement(node)
                and (qualifier == "Mockito" or (not qualifier and mockito and imported and named))
            ):
                return Claim(span, Verb.OTHER, inert="it does not say which call to verify")
            return None
        if library and library.classic and name in _CLASSIC:
            return self._classic(span, _CLASSIC[name], arguments(node), library)
        if name in _CLASSIC and not qualifier and name not in self._hosts.own:
            # It is inherited or has a host of the project's own, so only the order is in doubt.
            verb, given = _CLASSIC[name], arguments(node)
            if len(given) == (1 if verb in _UNARY else 2):
                return replace(self._classic(span, verb, given, Library.JUPITER), order="")
        return (
            Claim(span, Verb.OTHER)
            if name != "then" and (library or name != "fail" or not qualifier)
            else None
        )

    def _classic(self, span: Span, verb: Verb, given: list[Node], library: Library) -> Claim:
        count = 1 if verb in _UNARY else 2
        if len(given) > count and library.message_first:
            # Three arguments are a message and two values, or two values and a tolerance.
            if (
                count == 1
                or len(given) == 4
                or self._mask.find(b'"', given[0].start_byte - self._origin, given[0].end_byte - self._origin)
                >= 0
            ):
                given = given[1:]
            elif not _TOLERANCE.fullmatch(text_of(given[2])) or not is_literal(given[1]):
                return Claim(span, Verb.OTHER)
        if len(given) < count:
            return Claim(span, Verb.OTHER)
        operands = [self._operand(each) for each in given[:count]]
        if count == 1 and len(given) == 2 and given[0].type == "string_literal":
            # JUnit 4 took the message first, and the call still compiles after a move to JUnit 5.
            message, value = operands[0], self._operand(given[1])
            fix = Fix("Put the message last", swapping(message, value))
            return Claim(span, verb, operands, fix=fix if value.shape is not Shape.LITERAL else None)
        if verb is Verb.TRUE:
            return self._condition(span, given[0])
        return Claim(
            span, verb, operands if library is Library.TESTNG else operands[::-1], _framework(library)
        )

    def _condition(self, span: Span, test: Node) -> Claim:
        test = bare(test)
        if test.type == "binary_expression":
            operator, left, right = field_text(test, "operator"), child(test, "left"), child(test, "right")
            if left is not None and right is not None:
                if operator == "||":
                    sides = [self._condition(span, each) for each in (left, right)]
                    flat = [inner for side in sides for inner in side.alternatives or [side]]
                    return Claim(span, Verb.TRUE, [self._operand(test)], alternatives=flat)
                if operator == "!=" and right.type == "null_literal":
                    return Claim(span, Verb.NOT_NULL, [self._operand(left)])
                operands = [self._operand(left), self._operand(right)]
                # NaN is not equal to itself.
                real = self._primitives.get(operands[0].text) is False
                return Claim(span, Verb.OTHER if real else _OPERATORS.get(operator, Verb.OTHER), operands)
        return Claim(span, Verb.TRUE, [self._operand(test)])

    def _fluent(self, head: Node, library: Library) -> Claim:
        steps = [head]
        while (outer := steps[-1].parent) and outer.type == "method_invocation":
            steps.append(outer)
        last, statement = steps[-1], _is_statement(steps[-1])
        span = self._span(last)
        span = Span(span.start, span.end + self._mask.startswith(b";", span.end))
        names = [field_text(step, "name") for step in steps]
        matchers = [name for name in names[1:] if not _PREPARING.fullmatch(name)]
        if names[0] != "assertThat" and names[0].startswith("assertThat") and len(steps) > 1:
            return Claim(span, Verb.OTHER)
        subject = arguments(steps[1] if names[1:2] == ["that"] else head)
        if statement and not matchers:
            end = self._span(last).end
            fix = Fix("Add isTrue()", (Edit(Span(end, end), ".isTrue()"),))
            return Claim(
                span,
                Verb.OTHER,
                inert="it has no matcher",
                fix=fix if subject and _is_condition(subject[0]) else None,
            )
        if statement and matchers == ["equals"] and (name := child(last, "name")):
            fix = Fix("Use isEqualTo", (Edit(self._span(name), "isEqualTo"),))
            return Claim(span, Verb.OTHER, inert="`equals` is not a matcher", fix=fix)
        verb = (
            _MATCHERS.get(names[-1], Verb.OTHER) if len(matchers) == 1 and names[-1] != "is" else Verb.OTHER
        )
        given = [*subject, *arguments(last)]
        if (
            verb is Verb.OTHER
            or len(given) != (1 if verb in _UNARY else 2)
            or any(n.startswith("using") for n in names)
        ):
            return Claim(span, Verb.OTHER)
        return Claim(span, verb, [self._operand(each) for each in given], _framework(library))

    def _hamcrest(self, call: Node) -> Claim:
        span, given = self._span(call), arguments(call)
        span = Span(span.start, span.end + self._mask.startswith(b";", span.end))
        if len(given) < 2 or given[-1].type != "method_invocation":
            return Claim(span, Verb.OTHER)
        matcher, values = given[-1], arguments(given[-1])
        if (
            field_text(matcher, "name") == "is"
            and values
            and values[0].type == "method_invocation"
            and not child(values[0], "object")
        ):
            matcher, values = values[0], arguments(values[0])
        verb = _MATCHERS.get(field_text(matcher, "name"), Verb.OTHER)
        if verb is Verb.OTHER or len(values) != (verb not in _UNARY):
            return Claim(span, Verb.OTHER)
        return Claim(span, verb, [self._operand(each) for each in (given[-2], *values)], "Hamcrest")

    def _operand(self, node: Node) -> Operand:
        span, kind = self._span(node), node.type
        text = decode(self._source[span.start : span.end])
        if kind in LITERALS:
            value = _FIXED.get(
                kind,
                int(text)
                if kind in INTEGERS
                and (text == "0" or (text.isdigit() and text[0] != "0" and len(text) < 20))
                else ...,
            )
            return Operand(span, text, Shape.LITERAL, value, value if isinstance(value, bool) else None)
        if kind == "method_invocation":
            if not _READING.fullmatch(text) or "." not in text or _MOVING.search(text.partition(".")[2]):
                return Operand(span, text, Shape.COMPUTED)
            return Operand(
                span, text, Shape.SIZE if text.endswith((".size()", ".length()")) else Shape.READING
            )
        if _NAME.fullmatch(text):
            shape = (
                Shape.CONSTANT
                if _CONSTANT.fullmatch(text)
                else Shape.SIZE
                if text.endswith(".length")
                else Shape.VARIABLE
            )
            return Operand(span, text, shape, primitive=text in self._primitives)
        if kind in ("object_creation_expression", "array_creation_expression"):
            return Operand(span, text, Shape.FRESH)
        return Operand(
            span,
            text,
            Shape.LITERAL
            if kind != "binary_expression" and is_literal(node) and "null" not in text
            else Shape.COMPUTED,
        )

    def _span(self, node: Node) -> Span:
        return Span(node.start_byte - self._origin, node.end_byte - self._origin)


def _framework(library: Library) -> str:
    return "JUnit" if library.startswith("JUnit") else library.value


def _is_statement(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type == "expression_statement"


def _is_condition(node: Node) -> bool:
    if node.type == "method_invocation":
        return bool(
            re.match(
                r"equals|contains|is[A-Z]|has[A-Z]|startsWith|endsWith|matches", field_text(node, "name")
            )
        )
    operator = field_text(node, "operator")
    return (
        operator in ("==", "!=", "<", ">", "<=", ">=", "&&", "||", "!")
        or node.type == "instanceof_expression"
    )
