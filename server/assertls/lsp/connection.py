"""JSON-RPC on two file descriptors. pygls frames, parses and dispatches; every handler is ours.

Its own handlers keep a copy of each document that splits lines at form feeds, and lose the
cancellation of a command.
"""

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.io_ import run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol


class Connection(LanguageServer):
    def __init__(self) -> None:
        super().__init__("assertls", "", protocol_cls=_Protocol)
        self._exit = threading.Event()
        self._reader: _Reader | None = None
        self.protocol.fm.builtin_features.clear()
        self.route(types.EXIT, lambda _: self._exit.set())

    def route(self, method: str, handler: Callable[[Any], object]) -> None:
        self.protocol.fm.add_builtin_feature(method, handler)

    async def listen(self, source: int, sink: int) -> None:
        """Returns after `exit`, or when the client has gone."""
        self.protocol.set_writer(_Writer(sink))
        self._reader = _Reader(source)
        with contextlib.suppress(asyncio.IncompleteReadError):
            await run_async(self._exit, self._reader, self.protocol)

    def hang_up(self) -> None:
        """Makes `listen` return. Any thread may call it."""
        if self._reader is not None:
            self._reader.end()


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a malformed request, and the client would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(
                    f"The parameters of {data['method']} do not follow the protocol."
                )
                self._send_response(data["id"], error=error.to_response_error())
            raise


class _Writer:
    def __init__(self, sink: int) -> None:
        self._stream = os.fdopen(sink, "wb")

    def write(self, data: bytes) -> None:
        # Work that is being cancelled still reports to an editor that has died.
        with contextlib.suppress(OSError):
            self._stream.write(data)
            self._stream.flush()

    def close(self) -> None:
        self._stream.close()


class _Reader(asyncio.StreamReader):
    """Fed by a daemon thread, which works on any platform and never holds up the exit."""

    def __init__(self, source: int) -> None:
        super().__init__()
        self._home = asyncio.get_running_loop()
        threading.Thread(target=self._pump, args=(source,), daemon=True).start()

    async def readline(self) -> bytes:
        # Lets the handler of the last request take its snapshot before the next edit is applied.
        await asyncio.sleep(0)
        return await super().readline()

    def end(self) -> None:
        # The loop raises RuntimeError once it has closed.
        with contextlib.suppress(RuntimeError):
            self._home.call_soon_threadsafe(self.feed_eof)

    def _pump(self, source: int) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            while chunk := os.read(source, 65536):
                self._home.call_soon_threadsafe(self.feed_data, chunk)
        self.end()
