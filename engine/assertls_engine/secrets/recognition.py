"""Tells a credential from other settings, by its name or its form."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

_NAME_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(r"\w*(?:password|passwd|passphrase|passwort|secret)|pass|pwd|pw|passcode|pin")
_CREDENTIAL = re.compile(
    rf"{_PASSWORD.pattern}|\w*tokens?|(?:api|access|secret|private|account)?keys?|auth|authorization"
    r"|credentials?|secrets|passwords|salt|cookie|signature|sig|pat"
)
# What a name ends with if it is only about a credential, as `TOKEN_HEADER` is.
_ABOUT = re.compile(
    r"file|path|dir|ur[il]|host|domain|name|header|type|class|algorithm|encoder|model|version|pattern|user"
)
# A default that everybody knows is no secret, and it is a word that many other values hold.
_STOCK = re.compile(
    r"(?:my|test|dev)?[-_]?(?:test(?:ing)?|pass(?:word|wd)?|secret|token|key|admin|root|user|guest|demo|dummy"
    r"|example|default|local|dev(?:elopment)?|change[-_]?(?:me|it)|postgres(?:ql)?|mysql|redis|true|false|none"
    r"|null|string|required|optional|enabled|disabled|basic|bearer|x+|\*+|0+|1234\d*)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\$[{(]|\{\{|\{\w*\}|%\(|\A(?:\$[A-Z_]+|<.*>|@.*@)\Z")
_PLACE = re.compile(r"(?:~|\.{0,2})/|[A-Za-z]:[/\\]|(?:classpath|file):|[\w+:.-]+://")
_SCHEME = re.compile(r"\A(?:Bearer|Basic|Token) +", re.IGNORECASE)
_PLAIN = re.compile(r"(?:[A-Z]?+[a-z]{2,}+|[A-Z]{2,}+|[A-Za-z](?![A-Za-z])|[\W_])*+")
_ENCODED = re.compile(r"[\w+/=.~-]{20,}", re.ASCII)
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{32,}")
_PARAMETER = re.compile(r"(?:\A|[?&;\s])-{0,2}([\w.-]{1,60})=([^&;\s]+)")
_LIST = re.compile(r"""["']?\s*[,;]\s*["']?|\A\[["']?|["']?\]\Z""")
_SHAPES = {
    "an access token": re.compile(
        r"(?<![A-Za-z0-9])((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|whsec_|hf_"
        r"|npm_|pypi-|AIza|ya29\.)(?=[\w-]*\d)(?=[\w-]*[A-Z]|[\w-]*[a-z0-9]{20})[\w-]{16,}|A[KS]IA[A-Z0-9]{16}\b)",
        re.ASCII,
    ),
    "the password of a URL": re.compile(r"://[^\s/:@'\"]*:([^\s/'\"<>]+)@"),
    "a private key": re.compile(r"PRIVATE KEY(?: BLOCK)?-----((?:[\w+/=\s:,\\]|-(?!-))+)"),
}
_SHORTEST = 4
_SHORTEST_STRONG = 8
# Between random letters and digits the kind of character changes six times in ten, in a name three.
_RANDOM_CHANGES = 0.4


def credentials_in(name: str, value: str, *, setting: bool) -> Iterator[str]:
    """The parts of a named value that are credentials.

    Unless it is a `setting` it may be any data, where a `token` is often a word and random text a checksum.
    """
    yield from (text for _, text in shaped(value))
    listed = _LIST.split(value) if setting and _LIST.search(value) and "://" not in value else []
    # Of several, each is judged like a single one, and a list of words is most likely one of names.
    single = [(name, each) for each in listed if not is_plain(each)]
    for inner, held in [(name, _SCHEME.sub("", value)), *single, *_PARAMETER.findall(value)]:
        if _is_named(inner, held, setting):
            yield held
    if setting:
        parts = re.split(r"[/:@?&=]", value) if "://" in value else listed or [value]
        yield from filter(_is_random, parts)


def shaped(text: str) -> Iterator[tuple[str, str]]:
    """What is a credential wherever it comes from: each with what to call it."""
    for what, pattern in _SHAPES.items():
        for found in pattern.findall(text):
            if could_be_secret(found.strip()):
                yield from ((what, each) for each in dict.fromkeys([found.strip(), unquote(found.strip())]))


def could_be_secret(value: str) -> bool:
    return len(value) >= _SHORTEST and not (_STOCK.fullmatch(value) or _REFERENCE.search(value))


def is_plain(text: str) -> bool:
    """Whether it is a number, or words without digits, as other text may hold by chance."""
    return not any(map(str.isalpha, text)) or bool(_PLAIN.fullmatch(text))


def names_credential(name: str) -> bool:
    return any(_CREDENTIAL.fullmatch(word.lower()) for word in _NAME_WORDS.findall(name))


def _is_named(name: str, value: str, setting: bool) -> bool:
    if not names_credential(name) or not could_be_secret(value) or _PLACE.match(value):
        return False
    words = [word.lower() for word in _NAME_WORDS.findall(name)]
    if _ABOUT.fullmatch(words[-1]) or value.lower() in words:
        return False
    password = any(map(_PASSWORD.fullmatch, words[-1:]))
    if " " in value:
        # A label or a message, unless it is a passphrase.
        return setting and password and not names_credential(value) and value[-1] not in ".:!?"
    if not is_plain(value):
        return len(value) >= _SHORTEST_STRONG or (setting and password)
    # A bare `key` or `auth` is more often a key of a map, or the name of a method.
    bare = words[-1] in ("auth", "cookie", "signature", "keys", "tokens") or words == ["key"]
    named = not bare and bool(_CREDENTIAL.fullmatch(words[-1])) and len(value) >= _SHORTEST_STRONG
    return setting and (password or named)


def _is_random(text: str) -> bool:
    if _HEX.fullmatch(text):
        return True
    if not _ENCODED.fullmatch(text) or os.path.isdir(os.path.dirname(text) or os.devnull):  # noqa: PTH112, PTH120
        return False
    kinds = [(character.isdigit(), character.isupper()) for character in text if character.isalnum()]
    changes = sum(first != second for first, second in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= _RANDOM_CHANGES * len(text)
