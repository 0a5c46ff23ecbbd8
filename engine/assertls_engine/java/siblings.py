"""What the other tests of a file assert, and after which calls."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from tree_sitter import Node

from assertls_engine.checks import Relation
from assertls_engine.document import text_of
from assertls_engine.java.assertions import LibraryOf, Parsed, read_assertion
from assertls_engine.java.cases import Method
from assertls_engine.java.history import last_call
from assertls_engine.java.memo import Memo
from assertls_engine.java.syntax import field_text, find
from assertls_engine.likeness import jaccard

# An assertion of these kinds does not show that its expression has a value worth stating.
UNTELLING = (Relation.RAISES, Relation.NOT_NULL)

_PATH = re.compile(r"(?:this\.)?([a-z_$][\w$]*)((?:[.\[].*)?)", re.DOTALL)
_TOKEN = re.compile(rb'"[^"\n]*"|[\w$]+')
_IMPLIED = {"isPresent": ".isPresent()", "isNotPresent": ".isPresent()", "isNotEmpty": ".isEmpty()"}
_ALIKE = 4


@dataclass(frozen=True, slots=True)
class Habit:
    """One assertion, in a form that carries over to another test."""

    root: str
    """The type of a local as written, or the name of a field."""
    path: str
    """What follows the variable."""
    after: str
    """The call that the last other statement made."""
    previous: str | None
    """The path of the assertion right before it."""


@dataclass(frozen=True, slots=True)
class _Facts:
    tokens: frozenset[bytes]
    habits: tuple[Habit, ...]
    paths: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Siblings:
    counts: Counter[tuple[str, str]]
    """For each root and path, the number of tests that assert it."""
    alike: Sequence[Habit]
    """Those of the most similar tests, the closest first."""


_known: Memo[_Facts] = Memo(4096)


def siblings_of(test: Method, methods: Sequence[Method], library_of: LibraryOf) -> Siblings:
    library = library_of("", "assertEquals")
    others = [
        _known.get((method.source, library), _read, method, library_of)
        for method in methods
        if method.test and method is not test
    ]
    own = frozenset(_TOKEN.findall(test.source))

    alike = nlargest(
        _ALIKE, (facts for facts in others if facts.habits), key=lambda facts: jaccard(own, facts.tokens)
    )
    counts = Counter(path for facts in others for path in facts.paths)
    return Siblings(counts, [habit for facts in alike for habit in facts.habits])


def examined(assertion: Parsed) -> str:
    """The expression that an assertion is about, with the step that its matcher implies."""
    if assertion.relation is Relation.SIZE:
        return f"{assertion.actual}.size()"
    return assertion.actual + _IMPLIED.get(assertion.matcher, "")


def split_path(actual: str) -> tuple[str, str]:
    """The variable that an expression starts with, and the rest; both empty if it starts otherwise."""
    match = _PATH.fullmatch(actual)
    return (match[1], match[2]) if match else ("", "")


def call_name(statement: Node) -> str:
    call = last_call(statement)
    return field_text(call, "name") or field_text(call, "type")


def _read(method: Method, library_of: LibraryOf) -> _Facts:
    habits = tuple(_habits(method.node, library_of))
    paths = tuple(dict.fromkeys((habit.root, habit.path) for habit in habits))
    return _Facts(frozenset(_TOKEN.findall(method.source)), habits, paths)


def _habits(method: Node, library_of: LibraryOf) -> Iterator[Habit]:
    types: dict[str, str] = {}
    after, previous = "", None
    for statement in find(method, "expression_statement", "local_variable_declaration", "resource"):
        parsed = read_assertion(statement, library_of)
        if parsed is None:
            for declarator in statement.children_by_field_name("declarator") or [statement]:
                types[field_text(declarator, "name")] = field_text(statement, "type")
            if not text_of(statement).startswith("assert"):
                after, previous = call_name(statement), None
            continue
        root, path = split_path(examined(parsed))
        if root and "\n" not in path and parsed.relation not in UNTELLING:
            yield Habit(root if types.get(root, "var") == "var" else types[root], path, after, previous)
        previous = path
