"""Statements that look like assertions, but that Python runs without judging anything."""

import ast
import re
from collections.abc import Iterator
from unittest import mock

from rapidfuzz.distance import OSA

from assertls_engine.check.survey import Claim, Fix, Verb
from assertls_engine.python.code import Code, continues
from assertls_engine.python.operands import Source
from assertls_engine.python.statements import Statement
from assertls_engine.python.syntax import dotted, free_names, last_name
from assertls_engine.text import Edit, Span, newline_at, quoted

# The blocks that can keep a failure from ending the test.
GUARDS = ("try", "with", "def")

_MOCK_ASSERTIONS = tuple(name for name in dir(mock.AsyncMock) if name.startswith("assert_"))
_WITHOUT_ARGUMENTS = re.compile(r"assert_(?:not_)?(?:called|awaited)(?:_once)?")
_EXPECTING = re.compile(r"raises|warns|assertRaises\w*|assertWarns\w*|deprecated_call")
_CATCH_ALL = frozenset({"Exception", "BaseException", "AssertionError"})
_REPORTING = re.compile(
    r"pass|\.\.\.|(?:print|traceback\.print_exc|(?:self\.)?_?log\w*\.\w+)\(.*", re.DOTALL | re.I
)


def slip_in(code: Code, at: int, *, mocks: bool) -> Claim | None:
    claim = _slip(code.statements[at], mocks=mocks)
    return None if claim is None or _is_guarded(code, at) else claim


def _slip(statement: Statement, *, mocks: bool) -> Claim | None:
    source = Source(statement)
    match statement.node:
        case ast.Expr(ast.Compare(_, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()])):
            start = Span(statement.span.start, statement.span.start)
            return _inert(statement, "the comparison lacks `assert`", "Assert it", Edit(start, "assert "))
        case ast.Expr(ast.Call(function, [_], keywords)) if _expects(function):
            if all(each.arg in ("match", "msg") for each in keywords):
                return Claim(statement.span, Verb.OTHER, inert="it expects nothing unless it is in a `with`")
        case ast.Expr(ast.Attribute() as method) | ast.Assert(ast.Attribute() as method):
            name = method.attr
            own = dotted(method.value) == "self" and re.fullmatch(r"assert[A-Z]\w+", name)
            if name in _MOCK_ASSERTIONS or own:
                called = Edit(statement.span, f"{source.text(method)}()")
                mend = ("Call it", called) if _WITHOUT_ARGUMENTS.fullmatch(name) else ()
                return _inert(statement, f"`{name}` is never called", *mend)
            if mocks and name in ("called_once", "not_called"):
                return _misspelled(statement, method, "()")
        case ast.Expr(ast.Call() as call) | ast.Assert(ast.Call() as call) if mocks:
            if last_name(call) == "assertTrue" and call.args and isinstance(call.args[0], ast.Call):
                call = call.args[0]
            callee = call.func
            if isinstance(callee, ast.Attribute) and dotted(callee.value) != "self":
                return _misspelled(statement, callee, source.text(call)[len(source.text(callee)) :])
    return None


def guard_of(code: Code, at: int, claim: Claim) -> Claim:
    """Notes in `claim` what the blocks around its statement do to its failure."""
    claim.guarded = _is_guarded(code, at)
    node = code.statements[at].node
    for header in reversed(code.blocks[at][1:]) if claim.guarded and node else ():
        statement = code.statements[header]
        if statement.keyword in ("def", "class"):
            break
        if statement.keyword == "try":
            _swallowed(code, header, claim)
            break
        for item in getattr(statement.node, "items", ()):
            manager, name = item.context_expr, dotted(item.optional_vars)
            caught = getattr(manager, "args", ())
            if last_name(manager) == "suppress" and _CATCH_ALL.intersection(map(dotted, caught)):
                claim.inert, claim.fix = "`suppress` swallows its failure", None
            elif "raises" in last_name(manager).lower() and node and name in free_names(node):
                claim.inert, claim.fix = "the exception ends the `with` block before it is reached", None
    return claim


def _swallowed(code: Code, header: int, claim: Claim) -> None:
    clauses = [header, *_clauses(code, header)]
    # With a way to tell success from failure, the `try` is a retry or a test of the assertion itself.
    if any(code.statements[each].keyword == "else" for each in clauses):
        return
    after = (each for each in _body(code, header) if each.span.start > claim.span.start)
    if any(each.keyword in ("return", "break", "continue", "raise") or _sets_flag(each) for each in after):
        return
    for clause in clauses:
        statement = code.statements[clause]
        if statement.keyword != "except" or not isinstance(statement.node, ast.Try):
            continue
        kind = statement.node.handlers[0].type
        caught = (
            _CATCH_ALL.intersection(map(dotted, getattr(kind, "elts", [kind]))) if kind else {"Exception"}
        )
        if not caught:
            continue
        # What `pytest.fail` raises is not an `Exception`.
        escapes = code.source.startswith(b"pytest.", claim.span.start)
        if not escapes and all(_REPORTING.fullmatch(each.text) for each in _body(code, clause)):
            claim.inert, claim.fix = f"{quoted(statement.text.rstrip(':'))} swallows its failure", None
            if "AssertionError" not in caught:
                claim.fix = _reraising(code, statement, code.statements[header + 1])
        return


def _reraising(code: Code, clause: Statement, first: Statement) -> Fix:
    newline = newline_at(code.source)
    inner = " " if first.inline else newline + first.indent
    text = f"except AssertionError:{inner}raise{newline}{clause.indent}"
    return Fix("Let assertion errors through", (Edit(Span(clause.span.start, clause.span.start), text),))


def _misspelled(statement: Statement, method: ast.Attribute, arguments: str) -> Claim | None:
    name = method.attr
    if name in _MOCK_ASSERTIONS or name in ("called", "awaited"):
        return None
    meant = min(_MOCK_ASSERTIONS, key=lambda each: OSA.distance(each, name))
    if f"assert_{name}" in _MOCK_ASSERTIONS:
        meant = f"assert_{name}"
    elif OSA.distance(meant, name) > 2:
        return None
    owner = Source(statement).text(method.value)
    edit = Edit(statement.span, f"{owner}.{meant}{arguments}")
    return _inert(statement, f"`{name}` is not one of a mock's assertions", f"Use {meant}", edit)


def _inert(statement: Statement, why: str, title: str = "", edit: Edit | None = None) -> Claim:
    return Claim(statement.span, Verb.OTHER, inert=why, fix=Fix(title, (edit,)) if edit else None)


def _expects(function: ast.expr) -> bool:
    return dotted(function) in ("pytest.raises", "pytest.warns", "self.assertRaises", "self.assertWarns")


def _is_guarded(code: Code, at: int) -> bool:
    """Whether the statement may be there for the sake of what it raises."""
    headers = (code.statements[header] for header in code.blocks[at][1:])
    return any(
        each.keyword in ("try", "def")
        or (each.keyword == "with" and ("suppress" in each.text or _EXPECTING.search(each.text)))
        for each in headers
    )


def _clauses(code: Code, header: int) -> Iterator[int]:
    for at in range(header + 1, len(code.statements)):
        if len(code.blocks[at]) <= len(code.blocks[header]):
            if code.blocks[at] != code.blocks[header] or not continues(code.statements[at]):
                return
            yield at


def _body(code: Code, header: int) -> list[Statement]:
    return [
        code.statements[at] for at in range(header + 1, len(code.statements)) if header in code.blocks[at]
    ]


def _sets_flag(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign) and isinstance(statement.node.value, ast.Constant)
