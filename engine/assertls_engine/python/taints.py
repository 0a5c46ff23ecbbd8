"""Which library functions give a value that would not repeat, and which keep or lose that quality."""

import re
from enum import Enum

from assertls_engine import reasons


class Taint(Enum):
    CLOCK = reasons.CLOCK
    RANDOM = reasons.RANDOM
    ENVIRONMENT = reasons.ENVIRONMENT
    IDENTITY = "it comes from an object's address or hash"
    ORDER = "it depends on the order of a set"
    NAMED_BY_CHANCE = "it comes from a temporary path"
    TEMPORARY = "it is a temporary path"
    BELOW_TEMPORARY = reasons.TEMPORARY
    """Its last part is the test's own."""


# The probe recognises these itself, and can spell them by the variable that holds the folder.
PATHS = frozenset({Taint.TEMPORARY, Taint.BELOW_TEMPORARY})
TEMPORARY_FIXTURES = frozenset({"tmp_path", "tmpdir", "tmp_path_factory", "tmpdir_factory"})

_SOURCES = {
    Taint.CLOCK: r"""time\.(time|monotonic|perf_counter|process_time)(_ns)?
        | (datetime\.date(time)?|arrow|pendulum|django\.utils\.timezone|pandas\.Timestamp)\.(now|utcnow|today)
        | timeit\.default_timer | os\.path\.get[acm]time""",
    Taint.RANDOM: r"""(numpy\.)?random\.(?!seed|Random$|RandomState|default_rng)\w+ | secrets\.(?!compare)\w+
        | os\.urandom | uuid\.uuid[1467]""",
    Taint.ENVIRONMENT: r"""os\.(environ(\.get|\.copy)?|getenv|getcwd|getlogin|getp?pid|gete?uid|uname)
        | pathlib\.Path\.(home|cwd) | getpass\.getuser | socket\.get(hostname|fqdn) | platform\.\w+
        | sys\.(platform|version|version_info|executable|prefix) | \w+\.cpu_count""",
    Taint.IDENTITY: r"builtins\.(id|hash) | threading\.get_ident",
    Taint.TEMPORARY: r"tempfile\.(mk[ds]?temp|gettempdir|TemporaryDirectory|NamedTemporaryFile)",
}
# These are sources only when they are not given a time or a seed. The number is that argument's position.
_DEFAULTING = {
    **dict.fromkeys(("time.gmtime", "time.localtime", "time.ctime", "time.asctime"), (Taint.CLOCK, 0)),
    "time.strftime": (Taint.CLOCK, 1),
    **dict.fromkeys(("random.Random", "numpy.random.RandomState"), (Taint.RANDOM, 0)),
    "numpy.random.default_rng": (Taint.RANDOM, 0),
}
_PATTERNS = {taint: re.compile(pattern, re.VERBOSE) for taint, pattern in _SOURCES.items()}
_COMPUTING = re.compile(
    r"(base64|binascii|builtins|calendar|copy|datetime|decimal|email\.utils|hashlib|json|math|os\.fspath"
    r"|os\.path|pathlib|posixpath|re|statistics|struct|time|urllib\.parse|uuid)\b"
)
_SHAPE_ONLY = frozenset({"type", "isinstance", "callable", "hasattr"})
_UNORDERED = frozenset(
    {"sorted", "set", "frozenset", "len", "sum", "min", "max", "any", "all", "count", "bool"}
)
_PATH_KEEPING = frozenset(
    [
        "str",
        "repr",
        "fspath",
        "Path",
        "abspath",
        "absolute",
        "realpath",
        "resolve",
        "normpath",
        "as_posix",
        "as_uri",
        "parent",
        "dirname",
        "strpath",
        "mktemp",
    ]
)
_JOINING = frozenset({"join", "joinpath", "format"})
_LAST_PART = frozenset({"name", "stem", "basename"})

# The functions that fix a set's order.
SEQUENCING = frozenset({"list", "tuple", "iter", "next", "join", "str", "repr", "enumerate", "zip", "map"})


def source(name: str, arguments: int) -> Taint | None:
    """What calling or reading the dotted `name` brings in."""
    if name in _DEFAULTING:
        taint, position = _DEFAULTING[name]
        return taint if arguments <= position else None
    return next((taint for taint, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)


def computes(name: str) -> bool:
    """Whether the result of the dotted `name` is made from its arguments, unlike a request's or a mock's."""
    return _COMPUTING.match(name) is not None


def through(operation: str, taint: Taint | None) -> Taint | None:
    """What is left of a taint in the result of a function, a method or an attribute of that name."""
    if taint in PATHS:
        if operation in _LAST_PART:
            return Taint.NAMED_BY_CHANCE if taint is Taint.TEMPORARY else None
        if operation == "len":
            return Taint.NAMED_BY_CHANCE
        if operation in _JOINING:
            return Taint.BELOW_TEMPORARY
        # The content of a temporary file is as stable as any other.
        return taint if operation in _PATH_KEEPING else None
    if operation in _SHAPE_ONLY or (taint is Taint.ORDER and operation in _UNORDERED):
        return None
    # A token or a timestamp has the same length every time.
    return None if operation == "len" and taint is not Taint.ENVIRONMENT else taint
