"""Where unstable values enter a program, and how the platform's methods pass them on."""

import re
from enum import Enum

from assertls_engine import reasons


class Taint(Enum):
    """Each value says why such a result is not pinned. The earlier ones are named first."""

    CLOCK = reasons.CLOCK
    RANDOM = reasons.RANDOM
    IDENTITY = "it comes from an identity hash"
    ENVIRONMENT = reasons.ENVIRONMENT
    DEFAULT = "it comes from this machine's settings"
    TEMPORARY = reasons.TEMPORARY
    ORDER = "it depends on the order of a set or a map"
    UNORDERED = ""
    """A set or a map without a defined order. That does no harm until something lists it."""


Taints = frozenset[Taint]
CLEAN: Taints = frozenset()
# These also spoil whatever a branch on them decides.
DECISIVE: Taints = frozenset({Taint.CLOCK, Taint.RANDOM})
# These spoil any result that they take part in.
CONTAGIOUS: Taints = DECISIVE | {Taint.IDENTITY, Taint.ENVIRONMENT, Taint.ORDER}

# Matched against `Class.method(n)` or `new Class(n)`, where `n` is the number of arguments.
_WELLS = {
    Taint.CLOCK: r"""System\.(currentTimeMillis|nanoTime)\(0\) | Clock\.(system|tick[MS])\w*\(\d\)
        | (Instant|Year\w*|MonthDay|\w*Date|\w*Time)\.now\(0\) | Calendar\.getInstance\(\d\)
        | new\ (Date|GregorianCalendar|DateTime)\(0\) | Stop[wW]atch\.createStarted\(0\)
        | \w*\.(lastModified|getLastModifiedTime|getUptime)\(\d\)""",
    Taint.RANDOM: r"""(Strict)?Math\.random\(0\) | UUID\.randomUUID\(0\) | new\ (Splittable)?Random\(0\)
        | new\ (SecureRandom|Faker)\(\d\) | (SecureRandom|ThreadLocalRandom|RandomGenerator)\.\w+\(\d\)
        | Random(String)?Utils\.\w+\(\d+\) | Collections\.shuffle\(1\)""",
    Taint.IDENTITY: r"System\.identityHashCode\(1\)",
    Taint.ENVIRONMENT: r"""System\.(getenv|getPropert\w+)\(\d\) | InetAddress\.getLocalHost\(0\)
        | (ZoneId\.systemDefault|Runtime\.version|ProcessHandle\.current|\w*\.getLocalPort)\(0\)
        | Runtime\.(availableProcessors|\w+Memory)\(0\)""",
    Taint.DEFAULT: r"""(Locale|TimeZone)\.getDefault\(\d\) | Charset\.defaultCharset\(0\)
        | Thread\.currentThread\(0\)""",
    Taint.TEMPORARY: r"Files?\.createTemp\w+\(\d\) | TemporaryFolder\.(new\w+|getRoot)\(\d\)",
    Taint.UNORDERED: r"""new\ ((Concurrent|Identity|Weak)?Hash(Map|Set)|Hashtable|Properties)\(\d\)
        | Set\.(of\(([2-9]|\d\d)\)|copyOf\(1\)) | Map\.(of\(([468]|\d\d)\)|(ofEntries|copyOf)\(\d+\))
        | Collectors\.(to(Unmodifiable)?Set\(0\)|to(Unmodifiable)?Map\([23]\)|groupingBy\([12]\))
        | (Sets\.newHashSet|Maps\.newHashMap)\(\d+\)""",
}
_PATTERNS = {taint: re.compile(pattern, re.VERBOSE) for taint, pattern in _WELLS.items()}

_COUNTS = re.compile(r"size|isEmpty|count|isPresent|getClass|exists|is(Regular)?File|isDirectory")
_VIEWS = re.compile(
    r"keySet|values|entrySet|stream|map\w*|flatMap|filter|distinct|boxed|Linked\w*Hash(Set|Map)"
    r"|(unmodifiable|synchronized)(Set|Map|Collection)"
)
_LISTINGS = re.compile(
    r"toString|valueOf|format(ted)?|join|append|\w*[iI]terator|toArray|toList|find(First|Any)|limit|skip"
    r"|addAll|keys|elements|(Array|Linked)(List|Deque)"
)
_SORTS = re.compile(r"sort(ed)?|Tree(Set|Map)|sum|min|max|contains\w*|\w+Match")
_PATHS = re.compile(
    r"resolve\w*|to(File|Path|Ur[il]|UR[IL]|String|\w+Path)|get(Absolute|Canonical)?(Path|File)"
    r"|normalize|File|valueOf"
)


def well(signature: str) -> Taints:
    return frozenset(taint for taint, pattern in _PATTERNS.items() if pattern.fullmatch(signature))


def passed_on(name: str, receiver: Taints, arguments: Taints) -> Taints:
    """The taints of what a method or constructor without source gives."""
    both = receiver | arguments
    if _COUNTS.fullmatch(name):
        return CLEAN
    if _SORTS.fullmatch(name):
        return both & CONTAGIOUS - {Taint.ORDER}
    if name == "collect" and Taint.UNORDERED in arguments:
        return both - {Taint.ORDER}
    found = set(both & CONTAGIOUS | receiver & {Taint.DEFAULT})
    if Taint.TEMPORARY in both and _PATHS.fullmatch(name):
        found.add(Taint.TEMPORARY)
    if Taint.UNORDERED in both and _VIEWS.fullmatch(name):
        found.add(Taint.UNORDERED)
    elif Taint.UNORDERED in both and (name == "collect" or _LISTINGS.fullmatch(name)):
        found.add(Taint.ORDER)
    return frozenset(found)
