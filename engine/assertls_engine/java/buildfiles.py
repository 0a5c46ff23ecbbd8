"""What the build files say when they are read as text. Nothing is run."""

import re
from dataclasses import dataclass
from pathlib import Path

from assertls_engine.document import Document
from assertls_engine.java.build.modules import known_encoding, known_set
from assertls_engine.java.hosts import Library

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_ROOT_MARKS = (*_BUILD_FILES, "settings.gradle", "settings.gradle.kts")
_DEPENDENCIES = {
    r"assertj|spring-boot-starter-test": Library.ASSERTJ,
    r"com\.google\.truth|libs\.truth": Library.TRUTH,
    r"jupiter|spring-boot-starter-test": Library.JUPITER,
    r"testng": Library.TESTNG,
    r"junit(?::|</artifactId>\s*<version>)3": Library.JUNIT3,
    r"junit": Library.JUNIT4,
}
_LEVEL = re.compile(
    r"(?:<(?:(?:maven\.compiler\.)?(?:release|source)|java\.version)>|sourceCompatibility|JavaLanguageVersion\.of"
    r"|release(?:\.set)?(?=\s*[=(]))[\s=('\"]*(?:JavaVersion\.VERSION_)?(?:1[._])?(\d{1,2})\b(?!\.\d)"
)
_COMMENT = re.compile(r"(?s:<!--.*?-->)|(?m:^\s*//.*)")
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)


@dataclass(frozen=True)
class BuildFacts:
    level: int = 8
    """The language level. What is written for the default compiles at every later one."""
    libraries: tuple[Library, ...] = ()
    """The assertion libraries among the dependencies, the fluent ones first."""
    junit_throws: bool = False
    """JUnit 4 is there in a version that has `assertThrows`."""


def build_facts(path: Path | None) -> BuildFacts:
    """From the nearest build file above `path` that says anything on each matter."""
    if path is None:
        return BuildFacts()
    texts = [_read(folder / name) for folder in path.parents for name in _BUILD_FILES]
    dependencies = next((text for text in texts if re.search("|".join(_DEPENDENCIES), text)), "")
    levels = next((found for text in texts if (found := _LEVEL.findall(text))), [BuildFacts.level])
    described = known_set(path)
    return BuildFacts(
        (described.version if described else None) or min(map(int, levels)),
        tuple(library for pattern, library in _DEPENDENCIES.items() if re.search(pattern, dependencies)),
        "4.13" in dependencies,
    )


def literal_encoding(document: Document) -> str:
    """A file may be saved in one encoding and compiled in another; ASCII reads the same in both."""
    compiled = known_encoding(document.path) if document.path else None
    return document.encoding if compiled in (None, document.encoding) else "ascii"


def root_of(path: Path) -> Path:
    """The outermost folder of the build that holds `path`; without one, the folder above its sources."""
    folders = [path, *path.parents] if path.is_dir() else list(path.parents)
    inside = next((at + 1 for at, folder in enumerate(folders) if (folder / ".git").exists()), len(folders))
    builds = [at for at in range(inside) if any((folders[at] / mark).is_file() for mark in _ROOT_MARKS)]
    if builds:
        # A module may sit in a plain folder of its parent, but a build far above is another project.
        top = builds[0]
        for at in builds[1:]:
            top = at if at - top <= 3 else top
        return folders[top]
    sources = _above_package(path, folders[0])
    marks = (folder for folder in (*sources.parents[:2], sources) if folder.name in ("src", "test", "tests"))
    return min((folder.parent for folder in marks), key=lambda folder: len(folder.parts), default=sources)


def _above_package(path: Path, folder: Path) -> Path:
    try:
        declared = _PACKAGE.search(path.read_bytes())
    except OSError:
        return folder
    names = tuple(declared[1].decode().split(".")) if declared else ()
    return folder.parents[len(names) - 1] if names and folder.parts[-len(names) :] == names else folder


def _read(file: Path) -> str:
    try:
        return _COMMENT.sub("", file.read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return ""
