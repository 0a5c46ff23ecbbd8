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
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol


class Connection(LanguageServer):
    def __init__(self) -> None:
        super().__init__("assertls", "", protocol_cls=_Protocol)
        self._exit = threading.Event()
        self.protocol.fm.builtin_features.clear()
        self.route(types.EXIT, lambda _: self._exit.set())

    def route(self, method: str, handler: Callable[[Any], object]) -> None:
        self.protocol.fm.add_builtin_feature(method, handler)

    async def listen(self, source: int, sink: int) -> None:
        """Returns after `exit`, or when the client has gone."""
        self.protocol.set_writer(StdoutWriter(os.fdopen(sink, "wb")))
        with contextlib.suppress(asyncio.IncompleteReadError):
            await run_async(self._exit, _Reader(source), self.protocol)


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


class _Reader(asyncio.StreamReader):
    """Fed by a daemon thread, which works on any platform and never holds up the exit."""

    def __init__(self, source: int) -> None:
        super().__init__()
        threading.Thread(target=self._pump, args=(source, asyncio.get_running_loop()), daemon=True).start()

    async def readline(self) -> bytes:
        # Lets the handler of the last request take its snapshot before the next edit is applied.
        await asyncio.sleep(0)
        return await super().readline()

    def _pump(self, source: int, loop: asyncio.AbstractEventLoop) -> None:
        # The loop raises RuntimeError once it has closed.
        with contextlib.suppress(RuntimeError):
            with contextlib.suppress(OSError):
                while chunk := os.read(source, 65536):
                    loop.call_soon_threadsafe(self.feed_data, chunk)
            loop.call_soon_threadsafe(self.feed_eof)
