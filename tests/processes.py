"""Waits for things, and looks at processes that may end at any moment."""

import time

import psutil


def until(read, wanted=bool, seconds=90):
    """The first value of `read()` that is `wanted`."""
    deadline = time.monotonic() + seconds
    while not wanted(value := read()):
        assert time.monotonic() < deadline, f"still {value!r}"
        time.sleep(0.02)
    return value


def alive(processes):
    return [each for each in processes if _read(each, "status") not in ("", psutil.STATUS_ZOMBIE)]


def ended(processes):
    return until(lambda: not alive(processes))


def offspring(pid=None, *, argument=None, folder=None):
    """The living descendants, or those of them that have `argument` or work in `folder`."""
    return [
        each
        for each in alive(psutil.Process(pid).children(recursive=True))
        if (argument is None or argument in _read(each, "cmdline"))
        and (folder is None or _read(each, "cwd") == str(folder))
    ]


def _read(process, what):
    try:
        return getattr(process, what)()
    except psutil.Error:
        return ""
