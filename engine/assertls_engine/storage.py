"""Where assertls keeps its own files. Nothing is ever stored in the user's project."""

import os
from pathlib import Path

import platformdirs


def cache_dir(*parts: str) -> Path:
    """A folder under the cache, created if need be. `ASSERTLS_CACHE` moves the whole cache."""
    root = os.environ.get("ASSERTLS_CACHE") or platformdirs.user_cache_dir("assertls")
    folder = Path(root).expanduser().absolute().joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
