"""Large real test suites for `check`. They are only read, so nothing is built or installed."""

import shutil
import sys
import tempfile
from pathlib import Path

from assertls_engine.storage import cache_dir
from bench.corpus import Release, Role
from bench.tools import SOURCE_JARS, download_artifact, unpack_sdist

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
            unpacked = Path(folder, "root")
            if release.language == "java":
                _unpack_jars(release, unpacked)
            else:
                unpack_sdist(Path(sys.executable), release.name, release.version, unpacked)
            unpacked.rename(root)
    return root


def _unpack_jars(release: Release, root: Path) -> None:
    for classifier, side in SOURCE_JARS.items():
        download_artifact(f"{release.group}:{release.name}:{release.version}:jar:{classifier}", root.parent)
        jar = root.with_name(f"{release.root.name}-{classifier}.jar")
        shutil.unpack_archive(jar, root / "src" / side / "java", "zip")
    (root / "pom.xml").write_text("<project/>\n")
