"""Finds the source file that declares a class. Nothing has to be built first."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from assertls_engine.document import Document
from assertls_engine.errors import AssertlsError
from assertls_engine.java.declarations import Unit
from assertls_engine.java.drafts import draft_of
from assertls_engine.java.summaries import summarize
from assertls_engine.java.syntax import SYNTAX
from assertls_engine.sources import Sources

# A file on disk, or the name of a buffer that is not one.
Place = Path | str

_DECLARED = re.compile(rb"(?:class|interface|enum|record)[ \t]+([\w$]+)")
_TEST_NAME = re.compile(r"^Test|(?:Tests?|TestCase|IT|Spec)\.java$")


class Index:
    def __init__(self, root: Path | None, buffers: Mapping[str, Document]) -> None:
        self.sources = Sources(root, SYNTAX, buffers, self._summarize)
        self._buffers = buffers
        self._listing: tuple[tuple[Path, ...], dict[str, list[Path]], dict[Path, list[Path]]] = ((), {}, {})

    def declaring(self, package: str, name: str, near: Path | None, *, thorough: bool) -> Place | None:
        """The file with the top-level class `name`. Of several, the one closest to `near`.

        Only a `thorough` search finds a class that shares a file named after another.
        """
        stems, folders = self._tables()
        places: list[Place] = [*stems.get(name, ())]
        places += (buffer.path or buffer.name for buffer in self.sources.buffers() if _declares(buffer, name))
        if thorough:
            tail = tuple(package.split("."))
            homes = [f for f in folders if f.parts[-len(tail) :] == tail or (near and f == near.parent)]
            places += (path for home in homes for path in folders[home] if name in _declared_in(path))
        places.sort(key=lambda place: -_closeness(place, near))
        wanted = f"{package}.{name}" if package else name
        return next((place for place in places if (unit := self.unit(place)) and unit.find(wanted)), None)

    def unit(self, place: Place) -> Unit | None:
        if isinstance(place, Path):
            return self.sources.summary(place)
        document = self.document(place)
        try:
            return self.sources.summary_of(document) if document else None
        except AssertlsError:
            return None

    def document(self, place: Place) -> Document | None:
        """The file's text, made fit to parse."""
        try:
            buffer = next((b for b in self.sources.buffers() if (b.path or b.name) == place), None)
            if buffer is not None:
                return draft_of(buffer).clean
            return self.sources.document(place) if isinstance(place, Path) else None
        except AssertlsError:
            return None

    def neighbours(self, path: Path) -> list[Path]:
        """The other files of the project that may hold tests, nearest first."""
        tests = (other for other in self.sources.paths() if other != path and _TEST_NAME.search(other.name))
        return sorted(tests, key=lambda other: -_closeness(other, path))

    def _summarize(self, document: Document) -> Unit:
        edited = self._buffers.get(document.name) is document or document.tree.root_node.has_error
        return summarize(draft_of(document).clean if edited else document)

    def _tables(self) -> tuple[dict[str, list[Path]], dict[Path, list[Path]]]:
        paths = self.sources.paths()
        listed, stems, folders = self._listing
        if listed is not paths:
            stems, folders = defaultdict(list), defaultdict(list)
            for path in paths:
                stems[path.stem].append(path)
                folders[path.parent].append(path)
            self._listing = (paths, stems, folders)
        return stems, folders


def _closeness(place: Place, near: Path | None) -> int:
    """The number of folders that the two share."""
    pairs = zip(Path(place).parts, near.parts if near else (), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _declares(buffer: Document, name: str) -> bool:
    return name in _names_in(buffer.data)


@lru_cache(maxsize=32)
def _names_in(data: bytes) -> frozenset[str]:
    return frozenset(name.decode() for name in _DECLARED.findall(data))


def _declared_in(path: Path) -> frozenset[str]:
    try:
        return _names_on_disk(path, path.stat().st_mtime_ns)
    except OSError:
        return frozenset()


@lru_cache(maxsize=4096)
def _names_on_disk(path: Path, _modified: int) -> frozenset[str]:
    return frozenset(name.decode() for name in _DECLARED.findall(path.read_bytes()))
