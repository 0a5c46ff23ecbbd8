"""Large real test suites for `check`. They are only read, so nothing is built or installed."""

import shutil
import sys
import tempfile
from pathlib import Path

from assertls_engine.storage import cache_dir
from bench.corpus import MAVEN, Release, Role, call

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"

SUITES = (
    Release("commons-math3", "java", "3.6.1", "org.apache.commons"),
    Release("kafka-clients", "java", "3.7.0", "org.apache.kafka"),
    Release("trino-main", "java", "400", "io.trino"),
    Release("django", "python", "5.1.4"),
    Release("celery", "python", "5.4.0"),
    Release("networkx", "python", "3.4.2"),
    Release("commons-compress", "java", "1.27.1", "org.apache.commons", role=Role.EXTRA),
    Release("kafka-streams", "java", "3.7.0", "org.apache.kafka", role=Role.EXTRA),
    Release("sphinx", "python", "8.1.3", role=Role.EXTRA),
)


def sources_of(release: Release) -> Path:
    """The root of the unpacked release, downloaded on first use."""
    root = cache_dir("bench", "sources") / release.root.name
    if not root.exists():
        print(f"Downloading {release.name} {release.version}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=root.parent) as folder:
            (_java if release.language == "java" else _python)(release, Path(folder)).rename(root)
    return root


def _java(release: Release, folder: Path) -> Path:
    root = folder / "root"
    for classifier, side in (("sources", "main"), ("test-sources", "test")):
        artifact = f"{release.group}:{release.name}:{release.version}:jar:{classifier}"
        call([*MAVEN, _COPY, f"-Dartifact={artifact}", "-DoutputDirectory=."], folder)
        shutil.unpack_archive(
            folder / f"{release.root.name}-{classifier}.jar", root / "src" / side / "java", "zip"
        )
    (root / "pom.xml").write_text("<project/>\n")
    return root


def _python(release: Release, folder: Path) -> Path:
    download = [sys.executable, "-m", "pip", "-q", "download", "--no-deps", "--no-binary", release.name]
    call([*download, f"{release.name}=={release.version}"], folder)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "root", filter="data")
    return next((folder / "root").iterdir())
