"""What the other tests of a file assert, and after which statements."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import chain

from tree_sitter import Node

from assertls_engine.analogy import Script
from assertls_engine.checks import Relation
from assertls_engine.document import text_of
from assertls_engine.java.assertions import LibraryOf, Parsed, read_assertion
from assertls_engine.java.cases import Method
from assertls_engine.java.history import is_noise
from assertls_engine.java.syntax import child, field_text, find, part, parts
from assertls_engine.likeness import jaccard
from assertls_engine.memo import Memo
from assertls_engine.phrases import Phrase, phrase_of

# An assertion of these kinds does not show that its expression has a value worth stating.
_UNTELLING = (Relation.RAISES, Relation.NOT_NULL)
_DECLARATIONS = ("resource", "formal_parameter", "catch_formal_parameter", "enhanced_for_statement")
_PATH = re.compile(r"(?:this\.)?([a-z_$][\w$]*)((?:[.\[].*)?)", re.DOTALL)
_TOKEN = re.compile(rb'"[^"\n]*"|[\w$]+')
_IMPLIED = {"isPresent": ".isPresent()", "isNotPresent": ".isPresent()", "isNotEmpty": ".isEmpty()"}
_ALIKE = 10


@dataclass(frozen=True, slots=True)
class _Facts:
    name: str
    tokens: frozenset[bytes]
    phrases: tuple[Phrase, ...]
    paths: tuple[tuple[str, str], ...]
    shapes: frozenset[tuple[str, ...]]
    members: frozenset[str]


@dataclass(frozen=True)
class Siblings:
    own: Script
    """The test itself, up to the site."""
    alike: Sequence[Script]
    """The most similar tests, the closest first."""
    paths: Counter[tuple[str, str]]
    """The number of tests that assert a path, by what it follows: a local's type or a field's name."""
    shapes: Counter[tuple[str, ...]]
    members: Counter[str]


_known: Memo[_Facts] = Memo(4096)
_statements: Memo[list[Phrase]] = Memo(4096)


def siblings_of(test: Method, offset: int, methods: Sequence[Method], library_of: LibraryOf) -> Siblings:
    library = library_of("", "assertEquals")
    read = (
        _known.get((method.source, library), _read, method, library_of)
        for method in methods
        if method.test and method is not test
    )
    others = [facts for facts in read if facts.shapes]
    own = frozenset(_TOKEN.findall(test.source))
    alike = nlargest(
        _ALIKE, ((jaccard(own, facts.tokens), facts) for facts in others), key=lambda pair: pair[0]
    )
    return Siblings(
        Script(test.facts.name, _phrases(test.node, offset, library_of)),
        [Script(facts.name, facts.phrases, likeness) for likeness, facts in alike],
        Counter(chain.from_iterable(facts.paths for facts in others)),
        Counter(chain.from_iterable(facts.shapes for facts in others)),
        Counter(chain.from_iterable(facts.members for facts in others)),
    )


def examined(assertion: Parsed) -> str:
    """The expression that an assertion is about, with the step that its matcher implies."""
    if assertion.relation is Relation.SIZE:
        return f"{assertion.actual}.size()"
    return assertion.actual + _IMPLIED.get(assertion.matcher, "")


def split_path(actual: str) -> tuple[str, str]:
    """The variable that an expression starts with, and the rest; both empty if it starts otherwise."""
    match = _PATH.fullmatch(actual)
    return (match[1], match[2]) if match else ("", "")


def _read(method: Method, library_of: LibraryOf) -> _Facts:
    phrases = _phrases(method.node, method.node.end_byte, library_of)
    types = {name: role[1:] for phrase in phrases for name, role in phrase.roles if role[0] == ":"}
    told = [phrase for phrase in phrases if phrase.telling]
    paths = (split_path(phrase.text) for phrase in told)
    return _Facts(
        method.facts.name,
        frozenset(_TOKEN.findall(method.source)),
        phrases,
        tuple(dict.fromkeys((types.get(root, root), path) for root, path in paths if root)),
        frozenset(phrase.shape for phrase in told),
        frozenset(phrase.member for phrase in told),
    )


def _phrases(method: Node, end: int, library_of: LibraryOf) -> tuple[Phrase, ...]:
    """Those of the statements before `end`. What an assertion holds, as in a lambda, is a part of it."""
    library = library_of("", "assertEquals")
    found: list[Phrase] = []
    done = 0
    for node in find(method, "expression_statement", "local_variable_declaration", *_DECLARATIONS):
        head = child(node, "value") or node if node.type == "enhanced_for_statement" else node
        if done <= node.start_byte and head.end_byte <= end:
            own = _statements.get((node.text, library), lambda each: [*_said(each, library_of)], node)
            found += own
            done = node.end_byte if own and own[0].checks else done
    return tuple(found)


def _said(node: Node, library_of: LibraryOf) -> Iterator[Phrase]:
    if node.type != "expression_statement":
        declared = field_text(node, "type") or text_of(part(node, "catch_type"))
        for each in node.children_by_field_name("declarator") or [node]:
            value = phrase_of(field_text(each, "value"))
            yield value.assigning(field_text(each, "name"), "" if declared == "var" else declared)
    elif parsed := read_assertion(node, library_of):
        actual = examined(parsed)
        telling = bool(actual) and parsed.relation not in _UNTELLING and "\n" not in actual
        yield replace(phrase_of(actual), checks=True, telling=telling)
    elif not is_noise(node):
        name = field_text(parts(node)[0], "left")
        assigns = name.isidentifier()
        value = phrase_of(field_text(parts(node)[0], "right") if assigns else text_of(parts(node)[0]))
        yield value.assigning(name) if assigns else value
