"""`sample.py SOURCE N`, in cosmic-ray's environment: prints N of the file's mutants as a JSON list."""

import copy
import importlib
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# No operator starts at one of these, and they are half of a tree.
_INERT = frozenset({"name", "newline", "string", "trailer", "simple_stmt", "suite"})


def main(source: Path, count: int) -> None:
    trees, mutating, plugins = (
        importlib.import_module(f"cosmic_ray.{name}") for name in ("ast", "mutating", "plugins")
    )
    text = source.read_text("utf-8")
    classes = (plugins.get_operator(name) for name in sorted(plugins.operator_names()))
    # As in `cosmic-ray init`, an operator that has to be configured is off.
    operators = [each() for each in classes if not each.arguments()]
    every = []
    for part in _parts(trees.get_ast(text)):
        nodes = [node for node in trees.ast_nodes(part) if node.type not in _INERT]
        for operator in operators:
            positions = sum(1 for node in nodes for _ in operator.mutation_positions(node))
            every += [(part, operator, occurrence) for occurrence in range(positions)]
    mutants = []
    for part, operator, occurrence in random.Random(0).sample(every, min(count, len(every))):
        line, column = part.get_start_pos_of_prefix()
        start = sum(len(each) + 1 for each in text.split("\n")[: line - 1]) + column
        twin = copy.deepcopy(part, {id(part.parent): part.parent})
        changed = mutating.MutationVisitor(occurrence, operator).walk(twin)
        mutants.append(text[:start] + changed.get_code() + text[start + len(part.get_code()) :])
    json.dump(mutants, sys.stdout)


def _parts(node: Any) -> Iterator[Any]:
    """The statements of the module and of its classes. Copying one is far quicker than parsing the file."""
    for child in node.children:
        if child.type == "classdef" and child.children[-1].type == "suite":
            yield from _parts(child.children[-1])
        else:
            yield child


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
