"""`workspace/didChangeConfiguration`."""

import asyncio
import contextlib

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from assertls.lsp.configuration import SECTION
from assertls.lsp.session import Session

_PATIENCE_SECONDS = 3


def did_change_configuration(session: Session, params: types.DidChangeConfigurationParams) -> None:
    if not session.client.can.configuration:
        session.configuration.take(params.settings)
    session.work.spawn(pull(session))


async def pull(session: Session) -> None:
    """Asks for the editor's settings, if it can be asked, and puts them in force."""
    if session.client.can.configuration:
        # A client that never answers must not hold everything up.
        timer = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, session.reconfigure)
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        with contextlib.suppress(JsonRpcException):
            sections = await session.client.connection.workspace_configuration_async(params)
            session.configuration.take(sections[0] if sections else None)
        timer.cancel()
    session.reconfigure()
