"""Finds the assertions of a released Python project, without the product's own analysis."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import tree_sitter
import tree_sitter_python

from assertls_engine.document import Document, Syntax
from assertls_engine.files import read_document
from assertls_engine.sources import source_files
from assertls_engine.text import Edit, Span, line_starts
from bench.cases import Case

_SYNTAX = Syntax("python", ".py", "#", tree_sitter.Language(tree_sitter_python.language()))
_TEST_FILE = re.compile(r"test_.*\.py|.*_tests?\.py")
_TWO_SIDED = ("assertEqual", "assertListEqual", "assertDictEqual", "assertMultiLineEqual")
_ONE_SIDED = {"assertTrue": "True", "assertFalse": "False", "assertIsNone": "None"}

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def cases(project: str, root: Path) -> Iterator[Case]:
    for path in source_files(root, (".py",)):
        if _TEST_FILE.fullmatch(path.name):
            document = read_document(path, _SYNTAX)
            source = _Source(document)
            for classes, test in _tests(ast.parse(document.data).body, ()):
                found = sorted(filter(_is_assertion, ast.walk(test)), key=source.span)
                for place, statement in enumerate(found):
                    later = tuple(Edit(source.span(node), "pass") for node in found[place + 1 :])
                    head = (project, path.relative_to(root), document, classes, test.name)
                    not_null = bool(re.search(r"assertIsNotNone|is not None$", source.text(statement)))
                    yield Case(*head, source.span(statement), *_parts(statement, source), not_null, later)


class _Source:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._starts = line_starts(document.data)

    def span(self, node: ast.AST) -> Span:
        assert isinstance(node, ast.stmt | ast.expr)
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._starts[node.lineno - 1] + node.col_offset
        return Span(start, self._starts[node.end_lineno - 1] + node.end_col_offset)

    def text(self, node: ast.AST) -> str:
        return self._document.text(self.span(node))

    def opened(self, statement: ast.AST, value: ast.AST) -> str:
        whole, hole = self.span(statement), self.span(value)
        text = self._document.text
        return f"{text(Span(whole.start, hole.start))}<exp>{text(Span(hole.end, whole.end))}"


def _tests(body: list[ast.stmt], classes: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Function]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _tests(node.body, (*classes, node.name))
        elif isinstance(node, _Function) and node.name.startswith("test"):
            yield classes, node


def _is_assertion(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("self"), name), [_, *_])):
            return name.startswith("assert")
    return isinstance(node, ast.Assert)


def _parts(statement: ast.AST, source: _Source) -> tuple[str, str, str]:
    """The actual, the expected value and the statement with that value open."""
    match statement:
        case ast.Assert(ast.Compare(actual, [ast.Eq()], [expected])):
            pass
        case ast.Assert(ast.Compare(actual, [ast.Is()], [ast.Constant() as constant])):
            return source.text(actual), source.text(constant), f"assert ({source.text(actual)}) == <exp>"
        case ast.Expr(ast.Call(ast.Attribute(attr=name), [actual, expected, *_])) if name in _TWO_SIDED:
            pass
        case ast.Expr(ast.Call(ast.Attribute(attr=name), [actual, *_])) if name in _ONE_SIDED:
            return (
                source.text(actual),
                _ONE_SIDED[name],
                source.text(statement).replace(name, "assert<exp>", 1),
            )
        case ast.Assert(ast.UnaryOp(ast.Not(), actual) | actual) | ast.Expr(ast.Call(args=[actual, *_])):
            return source.text(actual), "", ""
        case _:
            return "", "", ""
    if _spelled_out(actual) and not _spelled_out(expected):
        actual, expected = expected, actual
    return source.text(actual), source.text(expected), source.opened(statement, expected)


def _spelled_out(node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        return node.id.startswith(("exp", "want"))
    return isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.JoinedStr)
