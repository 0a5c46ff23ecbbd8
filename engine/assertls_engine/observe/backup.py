"""Puts back the files that a test rewrites, so that nothing of another world stays in them."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from assertls_engine.observe.trace import Action, Effect

_REWRITING = (Action.WRITE, Action.DELETE, Action.MOVE)
_MOST_BYTES = 200_000_000


def can_restore(effects: Iterable[Effect]) -> bool:
    """A folder that is moved takes along files that nobody has named."""
    moved = (Path(effect.subject) for effect in effects if effect.action is Action.MOVE)
    size = sum(path.stat().st_size for path in _paths(effects) if path.is_file())
    return size <= _MOST_BYTES and not any(path.is_dir() for path in moved)


@contextlib.contextmanager
def restoring(effects: Iterable[Effect]) -> Iterator[None]:
    """A file that is only appended to loses nothing, and others may be appending too, so it is left alone."""
    paths = _paths(effects)
    if not paths:
        yield
        return
    absent = [path for path in paths if not path.exists() and not path.is_symlink()]
    with tempfile.TemporaryDirectory(prefix="assertls-") as folder:
        files = (path for path in paths if path.is_file())
        copies = {path: shutil.copy2(path, Path(folder, str(at))) for at, path in enumerate(files)}
        try:
            yield
        finally:
            for path in reversed(absent):
                with contextlib.suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
            for path, copy in copies.items():
                if _stamp(path) != _stamp(Path(copy)):
                    with contextlib.suppress(OSError):
                        path.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copy2(copy, path)


def _paths(effects: Iterable[Effect]) -> list[Path]:
    return sorted({Path(effect.subject) for effect in effects if effect.action in _REWRITING})


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
