"""The `assertls` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from assertls.cli import check, doctor, fill, models, serve, suggest
from assertls.cli.terminal import complain
from assertls_engine.errors import AssertlsError

BAD_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="assertls",
        description="Finishes the assertions of Java and Python tests.",
        epilog="Exit status: 0 done, 1 findings or placeholders left, 2 bad input or set-up.",
    )
    parser.add_argument("--version", action="version", version=f"assertls {version('assertls')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (suggest, fill, check, serve, models, doctor):
        command.register(commands)
    args = parser.parse_args(arguments)
    # Unwinding closes the workspace, which ends the model's worker and the runners.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except AssertlsError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would report that again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
