"""`sample.py SOURCE N`, in cosmic-ray's environment: prints N of the file's mutants as a JSON list."""

import importlib
import json
import random
import sys
from pathlib import Path


def main(source: Path, count: int) -> None:
    trees, mutating, plugins = (
        importlib.import_module(f"cosmic_ray.{name}") for name in ("ast", "mutating", "plugins")
    )
    text = source.read_text("utf-8")
    nodes = list(trees.ast_nodes(trees.get_ast(text)))
    classes = (plugins.get_operator(name) for name in sorted(plugins.operator_names()))
    # As in `cosmic-ray init`, an operator that has to be configured is off.
    operators = [each() for each in classes if not each.arguments()]
    every = [
        (operator, occurrence)
        for operator in operators
        for occurrence in range(sum(1 for node in nodes for _ in operator.mutation_positions(node)))
    ]
    chosen = random.Random(0).sample(every, min(count, len(every)))
    json.dump([mutating.mutate_code(text, *mutant) for mutant in chosen], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
