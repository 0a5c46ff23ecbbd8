"""`python -m bench NAME`. A benchmark is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import json
import sys

from assertls_engine.errors import AssertlsError
from bench.harness import hardware, show

BENCHMARKS = {
    "compile": "do suggestions made without a run compile, and are they on the developer's target?",
    "observe": "are values filled by a run, and do they pass under the project's own build?",
    "warm": "a warm verified suggestion against a cold run of the same test",
    "paper": "expected values on the inputs of the AssertMate paper",
    "speed": "`full` against the paper's procedure done plainly",
    "latency": "an edit and an `instant` answer in a large project, through the server",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench")
    commands = parser.add_subparsers(metavar="NAME", required=True)
    for name, question in BENCHMARKS.items():
        command = commands.add_parser(name, help=question, description=question)
        # Only the chosen one is imported, so that each needs no more than its own dependencies.
        if name in sys.argv[1:2]:
            module = importlib.import_module(f"bench.{name}")
            command.add_argument("--seed", type=int, default=0)
            command.add_argument("--json", action="store_true", help="print JSON")
            command.add_argument("--fresh", action="store_true", help="discard the rows of an earlier run")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args()
    try:
        result = {**args.run(args), "hardware": hardware()}
    except AssertlsError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    print(json.dumps(result, indent=2) if args.json else show(result))
    return 0


sys.exit(main())
