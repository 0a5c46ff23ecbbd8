"""Finds the functions that a test may run, and makes their mutants."""

import ast
from collections.abc import Iterator
from functools import partial

from assertls_engine.document import ancestors
from assertls_engine.mutate.mutant import Mutant, Subject
from assertls_engine.mutate.subjects import mutants_around
from assertls_engine.python.index import Index
from assertls_engine.python.inference import infer
from assertls_engine.python.meanings import Routine, class_of
from assertls_engine.python.notation import NOTATION
from assertls_engine.python.outline import Class, Function
from assertls_engine.python.scope import Scope


def mutants_at(scope: Scope, focal: Function | Class | None) -> tuple[Mutant, ...]:
    """Python's calls can only be guessed, so too many functions are named, and a run sorts them out."""
    first = [focal] if isinstance(focal, Function) else list(_implicit(scope.index, focal))[:1]
    used: list[Function] = []
    around = [scope.function, *scope.fixtures()] if scope.function else []
    for function in around:
        for callee in _callees(scope, function):
            if not scope.index.is_test_code(callee.module):
                used.append(callee)
            elif callee not in around:
                around.append(callee)
    subject = partial(_subject, scope.index)
    return mutants_around([*first, *used], subject, partial(_callees, scope), NOTATION)


def _subject(index: Index, function: Function) -> Subject | None:
    document = function.module.document
    if document.path is None or index.is_test_code(function.module):
        return None
    keyword = function.start + function.code.statements[function.code.header].span.start
    token = document.tree.root_node.descendant_for_byte_range(keyword, keyword + 1)
    around = ancestors(token) if token else ()
    node = next((each for each in around if each.type == "function_definition"), None)
    return Subject(function.title, document, node) if node else None


def _callees(scope: Scope, function: Function) -> Iterator[Function]:
    """Those that it names, then those that a name or an operator in it could stand for."""
    index = scope.index
    classes: dict[Class, None] = dict.fromkeys([function.owner] if function.owner else [])
    unresolved: set[str] = set()
    for here, node in _nodes(scope, function):
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call):
            continue
        meaning = infer(here, node)
        owner = class_of(infer(here, node.value)) if isinstance(node, ast.Attribute) else None
        if isinstance(meaning, Routine):
            yield meaning.function
        elif isinstance(node, ast.Attribute) and owner:
            # A property's getter and its setter have one name.
            yield from (each for each in _methods(index, owner) if each.name == node.attr)
        elif isinstance(node, ast.Attribute):
            unresolved.add(node.attr)
        if made := meaning if isinstance(meaning, Class) else class_of(meaning):
            classes[made] = None
    named = (
        index.resolve(function.module, ast.unparse(each).partition("(")[0])
        for each in function.code.decorators
    )
    yield from (each for each in named if isinstance(each, Function))
    for owner in classes:
        yield from _implicit(index, owner)
        yield from (each for each in _methods(index, owner) if each.name in unresolved)
    yield from (each for each in function.module.all_functions if each.owner and each.name in unresolved)


def _implicit(index: Index, owner: Class | None) -> Iterator[Function]:
    """The special methods, which run without being named. The constructor comes first."""
    special = (
        each for each in _methods(index, owner) if each.name.startswith("__") and each.name.endswith("__")
    )
    yield from sorted(special, key=lambda each: each.name != "__init__")


def _methods(index: Index, owner: Class | None) -> list[Function]:
    lineage = index.lineage(owner) if owner else []
    return [each for ancestor in lineage for each in ancestor.members if isinstance(each, Function)]


def _nodes(scope: Scope, function: Function) -> Iterator[tuple[Scope, ast.AST]]:
    inside = scope.inside(function)
    for at in function.code.body:
        if node := function.code.statements[at].node:
            here = inside.at(at)
            yield from ((here, part) for part in ast.walk(node))
