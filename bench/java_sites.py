"""Finds the JUnit assertions of a released project, without the product's own analysis."""

import re
from collections.abc import Iterator
from pathlib import Path

import tree_sitter
import tree_sitter_java
from tree_sitter import Node

from assertls_engine.document import Document, Syntax, ancestors, span_of, text_of
from assertls_engine.files import read_document
from assertls_engine.text import Edit
from bench.cases import Case

_SYNTAX = Syntax("java", ".java", "//", tree_sitter.Language(tree_sitter_java.language()))
_METHODS = tree_sitter.Query(_SYNTAX.grammar, "(method_declaration (modifiers) body: (block)) @it")
_STATEMENTS = tree_sitter.Query(_SYNTAX.grammar, "(expression_statement (method_invocation)) @it")
_TEST = re.compile(r"@(Test|ParameterizedTest|RepeatedTest)\b")
_TWO_SIDED = ("assertEquals", "assertArrayEquals")
_ONE_SIDED = {"assertTrue": "true", "assertFalse": "false", "assertNull": "null"}
_JUNIT = re.compile(
    r"assert(Equals|NotEquals|ArrayEquals|IterableEquals|True|False|Null|NotNull|Same|NotSame|Throws|"
    r"ThrowsExactly|DoesNotThrow|InstanceOf)"
)
_LITERAL = re.compile(r"""["'\d-]|(true|false|null|[A-Z_.]+)$""")


def cases(project: str, root: Path) -> Iterator[Case]:
    for path in sorted((root / "src/test/java").rglob("*.java")):
        document = read_document(path, _SYNTAX)
        for method in _found(_METHODS, document.tree.root_node):
            if _TEST.search(text_of(method.named_children[0])):
                yield from _cases_of(project, path.relative_to(root), document, method)


def _cases_of(project: str, path: Path, document: Document, method: Node) -> Iterator[Case]:
    types = [node for node in ancestors(method) if node.type == "class_declaration"]
    classes = tuple(_field(node, "name") for node in reversed(types))
    every = [node for node in _found(_STATEMENTS, method) if _name(node).startswith("assert")]
    outer = [node for node in every if not any(other in every for other in ancestors(node))]
    for place, statement in enumerate(outer):
        name = _name(statement)
        if _JUNIT.fullmatch(name):
            later = tuple(Edit(span_of(node), ";") for node in outer[place + 1 :])
            head = (project, path, document, classes, _field(method, "name"), span_of(statement))
            yield Case(*head, *_parts(statement), name == "assertNotNull", later)


def _parts(statement: Node) -> tuple[str, str, str]:
    """The actual, the expected value and the statement with that value open. JUnit 5's order is assumed."""
    call = statement.named_children[0]
    name = _name(statement)
    listed = call.child_by_field_name("arguments")
    arguments = [text_of(node) for node in (listed.named_children if listed else []) if not node.is_extra]
    owner = _field(call, "object") and _field(call, "object") + "."
    if name in _TWO_SIDED:
        expected, actual, *rest = arguments
        if _LITERAL.match(actual) and not _LITERAL.match(expected):
            expected, actual = actual, expected
        return actual, expected, f"{owner}{name}({', '.join(['<exp>', actual, *rest])});"
    if name in _ONE_SIDED:
        return arguments[0], _ONE_SIDED[name], f"{owner}assert<exp>({', '.join(arguments)});"
    one_sided = name in ("assertNotNull", "assertDoesNotThrow")
    return arguments[0 if one_sided else 1], "", ""


def _found(query: tree_sitter.Query, node: Node) -> list[Node]:
    return sorted(
        tree_sitter.QueryCursor(query).captures(node).get("it", []), key=lambda each: each.start_byte
    )


def _name(statement: Node) -> str:
    return _field(statement.named_children[0], "name")


def _field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))
