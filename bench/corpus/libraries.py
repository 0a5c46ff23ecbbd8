"""Small Python libraries without dependencies, for the benchmarks that run their tests thousands of times."""

import shutil
from pathlib import Path

from bench.corpus import Release

LIBRARIES = {
    name: Release(name, "python", version, needs=("pytest==8.3.4",))
    for name, version in {"boltons": "24.1.0", "semver": "3.0.2", "toolz": "1.0.0"}.items()
}


def import_root(release: Release) -> Path:
    return release.root / "src" if (release.root / "src").is_dir() else release.root


def copy_package(release: Release, folder: Path) -> None:
    """Makes `folder` a project of the package alone. As the working directory, it hides the installed one."""
    release.prepare()
    left_out = shutil.ignore_patterns("__pycache__")
    shutil.copytree(import_root(release) / release.name, folder / release.name, ignore=left_out)
    (folder / "pytest.ini").write_text("[pytest]\n")
