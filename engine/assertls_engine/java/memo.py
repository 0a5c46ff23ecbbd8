"""Where the Java modules find `Memo`."""

from assertls_engine.memo import Memo as Memo
