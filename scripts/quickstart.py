"""Installs assertls into `.venv`, fetches a model and fills the examples. Needs only the standard library."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")

_COMPILED = re.compile(r"\s*\[(\d+)/(\d+)\]")
_MILESTONES = ("Collecting", "Building wheel", "Successfully")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=os.environ.get("ASSERTLS_MODEL", "auto"), help="a catalogue name")
    parser.add_argument("--install-only", action="store_true", help="stop before the model")
    args = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is the first thing that any Python runs)
        sys.exit(
            f"assertls needs Python 3.11 or later, and this is {sys.version.split()[0]}; use a newer one."
        )
    _say("Installing into .venv. The first time, llama.cpp compiles for a few minutes.")
    _install()
    if args.install_only:
        return 0
    _say("Fetching a model")
    if status := _assertls("models", "pull", args.model):
        return status
    can_run = shutil.which("mvn") is not None
    _say("Filling the Python example")
    fill = ("fill", "--model", args.model, "--effort", "quick")
    python_status = _assertls(*fill, "--run", "--python", str(BIN / "python"), "examples/python")
    _say(
        "Filling the Java example"
        + ("" if can_run else " by prediction alone; with Maven it would be run too")
    )
    java_status = _assertls(*fill, *(["--run"] if can_run else ["--confidence", "0"]), "examples/java")
    _say(f"Those are diffs: no file was changed. Next, try `{BIN / 'assertls'} --help` and docs/editors.md.")
    return max(python_status, java_status)


def _install() -> None:
    if not shutil.which("python", path=BIN) or not shutil.which("pip", path=BIN):
        created = subprocess.run([sys.executable, "-m", "venv", BIN.parent])
        if created.returncode:
            sys.exit("Cannot create .venv. On Debian and Ubuntu, install python3-venv.")
    lean = f"-DLLAVA_BUILD=OFF;-DCMAKE_PROJECT_llama.cpp_INCLUDE={ROOT.as_posix()}/scripts/lean.cmake"
    # CMAKE_ARGS stays the user's, for a GPU build; it would also split a path at its spaces.
    env = {"SKBUILD_CMAKE_ARGS": lean, "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1), **os.environ}
    command = [str(BIN / "python"), "-m", "pip", "install", "--verbose", "--editable", ".[dev]"]
    with subprocess.Popen(
        command, cwd=ROOT, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as pip:
        assert pip.stdout is not None
        log = [_shown(line) for line in pip.stdout]
    if pip.returncode:
        sys.exit("".join(log[-40:]) + "\nThe installation failed. It needs a C++ compiler and the network.")


def _shown(line: str) -> str:
    """Prints the few lines of pip's long log that tell how far it is."""
    if step := _COMPILED.match(line):
        done, total = int(step[1]), int(step[2])
        if done % 20 == 0 or done == total:
            print(f"  Compiling llama.cpp: {done} of {total}", file=sys.stderr)
    elif line.startswith(_MILESTONES):
        print(f"  {line.partition(' (from')[0].strip()[:100]}", file=sys.stderr)
    return line


def _assertls(*arguments: str) -> int:
    return subprocess.run([BIN / "assertls", *arguments], cwd=ROOT).returncode


def _say(message: str) -> None:
    print(f"\n==> {message}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
