"""Whether anything checks a test that has no assertion of its own. In doubt, something does."""

import ast
import re
import unittest
from collections.abc import Iterator

from assertls_engine.python.discovery import checks
from assertls_engine.python.index import Index, Library
from assertls_engine.python.inference import infer
from assertls_engine.python.meanings import Meaning, Routine, class_of
from assertls_engine.python.outline import Class, Function, Module
from assertls_engine.python.scope import Scope
from assertls_engine.python.statements import masked
from assertls_engine.python.syntax import dotted
from assertls_engine.text import decode

_VERDICTS = re.compile(
    r"\braise\b|\braise_for_status\b|\bcheck=True|\bsnapshot|\.should\b|_regression\b"
    r"|\bwait_?(?:[Ff]or|[Uu]ntil)"
)
_STRICT_WARNINGS = re.compile(rb"""(?:simplefilter|filterwarnings)\(\s*(?:action=)?["']error""")
_TEAR_DOWN = ("tearDown", "asyncTearDown", "teardown_method", "teardown", "teardown_function")
_TESTING = re.compile(r"(?<![a-z])(?:doc)?test|conftest|assert")
_MOST_HELPERS = 60


def is_checked(scope: Scope) -> bool:
    """Follows what the test mentions, its fixtures and its tear-down through the test code."""
    assert scope.function is not None
    index, owner = scope.index, scope.function.owner
    holders = [scope.module, *(index.lineage(owner) if owner else ())]
    endings = [holder.definitions.get(name) for holder in holders for name in _TEAR_DOWN]
    # What a set-up asserts comes before the test, but a fixture may go on after it or hand it a checker.
    fixtures = (each for each in scope.fixtures() if each.code.yields or each.code.returns)
    around = (each for each in (*endings, *fixtures) if isinstance(each, Function))
    pending = [*(scope.inside(each, owner if each.owner else None) for each in around), scope]
    seen = {each.function for each in pending}
    while pending:
        for helper in _helpers(pending.pop()):
            if helper is None or len(seen) > _MOST_HELPERS:
                return True
            if helper.function not in seen:
                seen.add(helper.function)
                pending.append(helper)
    return False


def _helpers(scope: Scope) -> Iterator[Scope | None]:
    """The test code that a function mentions. None stands for a check, or for code that is not known."""
    assert scope.function is not None
    code = scope.function.code
    if checks(code) or _STRICT_WARNINGS.search(code.source) or _VERDICTS.search(masked(decode(code.source))):
        yield None
    for at, statement in enumerate(code.statements):
        if statement.node is None or at == code.header:
            continue
        here, parts = scope.at(at), list(ast.walk(statement.node))
        invoked = {each.func for each in parts if isinstance(each, ast.Call)}
        invoked |= {each.context_expr for each in parts if isinstance(each, ast.withitem)}
        for node in parts:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                yield from _behind(here, node, node in invoked)


def _behind(scope: Scope, node: ast.Name | ast.Attribute, invoked: bool) -> Iterator[Scope | None]:
    index, meaning = scope.index, infer(scope, node)
    receiver = scope.function.receiver if scope.function else ""
    own = isinstance(node, ast.Attribute) and bool(receiver) and dotted(node.value) == receiver
    if isinstance(meaning, Routine):
        if own and invoked and meaning.function.code.is_stub:
            yield None
        elif _is_for_tests(index, meaning.function.module):
            yield scope.inside(meaning.function, meaning.receiver)
    elif kind := _class_behind(meaning, invoked):
        # The code under test may call any method of a fake.
        for ancestor in index.lineage(kind):
            if _is_for_tests(index, ancestor.module) and not any(
                f.name.startswith("test") for f in ancestor.functions
            ):
                yield from (scope.inside(method, kind) for method in ancestor.functions)
    elif not invoked:
        return
    elif isinstance(node, ast.Attribute) and own:
        if not hasattr(unittest.TestCase, node.attr):
            yield None
    elif isinstance(meaning, Library):
        if _TESTING.search(meaning.name) and not meaning.name.startswith(("pytest.", "unittest.")):
            yield None
    elif isinstance(node, ast.Attribute):
        yield from (scope.inside(each) for each in scope.module.all_functions if each.name == node.attr)
    elif _is_given(scope, node.id):
        yield None


def _is_given(scope: Scope, name: str) -> bool:
    """Whether it is a parameter, or comes from an import that leads nowhere."""
    parameters = scope.function.code.parameters if scope.function else ()
    return name in parameters or (name in scope.module.bound and scope.symbol(name) is None)


def _class_behind(meaning: Meaning, invoked: bool) -> Class | None:
    return meaning if isinstance(meaning, Class) else class_of(meaning) if invoked else None


def _is_for_tests(index: Index, module: Module) -> bool:
    return index.is_test_code(module) or bool(_TESTING.search(module.name))
