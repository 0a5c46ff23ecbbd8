"""Where assertls keeps its own files. Nothing is ever stored in the user's project."""

import os
from pathlib import Path

import platformdirs

from assertls_engine.errors import AssertlsError


def cache_dir(*parts: str) -> Path:
    """A folder under the cache, created if need be. `ASSERTLS_CACHE` moves the whole cache."""
    root = os.environ.get("ASSERTLS_CACHE") or platformdirs.user_cache_dir("assertls")
    folder = Path(root).expanduser().absolute().joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AssertlsError(
            f"Cannot create the cache {folder}: {error.strerror}. Set ASSERTLS_CACHE to a writable folder."
        ) from error
    return folder
