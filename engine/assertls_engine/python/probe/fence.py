"""Keeps a mutant from acting outside its test. It guards against accidents, and native code gets past it."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from os.path import abspath, isdir, realpath, samestat, split
from typing import Any
from weakref import WeakSet

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# For each event, the places of the arguments that name what it changes, and that of its `dir_fd`.
_CHANGES: dict[str, tuple[tuple[int, ...], int | None]] = {
    "os.chmod": ((0,), 2),
    "os.chown": ((0,), 3),
    "os.link": ((0, 1), None),
    "os.mkdir": ((0,), 2),
    "os.remove": ((0,), 1),
    "os.rename": ((0, 1), None),
    "os.rmdir": ((0,), 1),
    "os.symlink": ((1,), None),
    "os.truncate": ((0,), None),
    "os.utime": ((0,), 3),
    "shutil.rmtree": ((0,), None),
}
_PROCESSES = frozenset(
    {
        *("os.exec", "os.fork", "os.forkpty", "os.kill", "os.killpg", "os.posix_spawn", "os.spawn"),
        *("os.startfile", "os.system", "subprocess.Popen", "webbrowser.open"),
    }
)
_SENDING = frozenset({"socket.connect", "socket.sendto", "socket.sendmsg"})
_EVENTS = frozenset({"open", "sqlite3.connect", "socket.bind", *_CHANGES, *_PROCESSES, *_SENDING})
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Fence:
    """Lasts as long as the process. The test may use temporary files and the servers that it starts."""

    def __init__(self, scratch: str, cache: str, databases: list[object]) -> None:
        """The imports have opened `databases`, and what is written to those raises no event."""
        # The system's temporary folder holds other people's files, and perhaps the project.
        tempfile.tempdir = tempfile.mkdtemp(dir=scratch)
        self._free = tuple(realpath(folder) + os.sep for folder in (scratch, cache))
        self._servers: WeakSet[Any] = WeakSet()
        opened = (self._refused("sqlite3.connect", (name,)) for name in databases)
        self.tripped: str = next(filter(None, opened), "")
        """The first thing that was refused, as in "writes /etc/hosts"."""
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and (deed := self._refused(event, arguments)):
            self.tripped = self.tripped or deed
            raise PermissionError(f"assertls stops a mutant that {deed}")

    def _refused(self, event: str, arguments: tuple[Any, ...]) -> str:
        if event in _PROCESSES:
            return "starts or stops a process"
        if event == "socket.bind":
            with contextlib.suppress(TypeError):
                self._servers.add(arguments[0])
            return ""
        if event in _SENDING:
            return "" if arguments[1] is None or self._is_own(arguments[1]) else "uses the network"
        if (folder := _open_folder(event, arguments)) is not None:
            name = os.fsdecode(arguments[0])
            return "" if self._holds(folder, split(name)[0]) else f"writes {name}"
        outside = (path for path in _changed(event, arguments) if not path.startswith(self._free))
        return next((f"writes {path}" for path in outside), "")

    def _holds(self, folder: int, below: str) -> bool:
        """Whether a path that starts at an open folder is free. Not every system can name such a folder."""
        path = below or os.curdir
        with contextlib.suppress(OSError):
            free = [os.stat(each) for each in self._free]
            while not any(samestat(os.stat(path, dir_fd=folder), each) for each in free):
                inner, path = path, os.path.join(path, os.pardir)
                if samestat(os.stat(inner, dir_fd=folder), os.stat(path, dir_fd=folder)):
                    return False
            return True
        return False

    def _is_own(self, address: Any) -> bool:
        for server in list(self._servers):
            with contextlib.suppress(OSError):
                own = server.getsockname()
                paired = isinstance(address, tuple) and isinstance(own, tuple)
                if own == address or (paired and address[0] in _LOOPBACK and address[1] == own[1]):
                    return True
        return False


def _open_folder(event: str, arguments: tuple[Any, ...]) -> int | None:
    """The `dir_fd` that the event's path starts from, which is how `rmtree` goes on."""
    place = _CHANGES[event][1] if event in _CHANGES else None
    return None if place is None or arguments[place] == -1 or not _names(arguments[:1]) else arguments[place]


def _changed(event: str, arguments: tuple[Any, ...]) -> list[str]:
    if event == "open":
        writes = arguments[2] & _WRITING and not isinstance(arguments[0], int)
        return [realpath(name) for name in _names(arguments[:1]) if name != os.devnull] if writes else []
    if event == "sqlite3.connect":
        stored = (name for name in _names(arguments[:1]) if name and ":memory:" not in name)
        return [realpath(name) for name in stored if "mode=memory" not in name and "mode=ro" not in name]
    names = _names([arguments[place] for place in _CHANGES[event][0]])
    # Removing a link leaves its target alone, so only the folder is resolved.
    parts = (split(abspath(name)) for name in names if not (event == "os.mkdir" and isdir(name)))
    return [realpath(head) + os.sep + tail for head, tail in parts]


def _names(arguments: Any) -> list[str]:
    return [os.fsdecode(each) for each in arguments if isinstance(each, (str, bytes, os.PathLike))]
