"""Whether anything checks a test that has no assertion of its own. In doubt, something does.

Calls are followed by name through the test code that the file refers to. Types would rule out a few
helpers, at many times the cost.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from assertls_engine.document import Document
from assertls_engine.java.cases import CHECKS, Method, methods_in
from assertls_engine.java.declarations import Unit
from assertls_engine.java.index import Index, Place
from assertls_engine.java.lexing import masked
from assertls_engine.java.summaries import summarize
from assertls_engine.java.syntax import CLASSES, child, field_text, members_of
from assertls_engine.memo import Memo
from assertls_engine.text import decode

_VERDICTS = re.compile(
    rb"\bthrow\s+new\b|\btime[oO]ut\s*=|\bnew\s+\w*(?:Expectations|Verifications)\b|\bawait\(\s*\)\s*\.|(?:Tester|Verifier)\b"
    rb"|::\s*(?:assert|verify|check|fail)|\.\s*(?:check|checking|isEqualTo|orElseThrow)\s*\(|@\w*Expect"
    rb"|\bwait(?:For|Until)\w+\s*\("
)
_CALLED = re.compile(rb"([\w$]+)\s*\(|::\s*([\w$]+)")
_VARIABLE = re.compile(rb"\b(?:[a-z][\w$]*|[A-Z][A-Z\d_]+)(?=\s*[,).;])")
_TYPE = re.compile(r"\b[A-Z][\w$]*[a-z][\w$]*")
_STATIC_HOST = re.compile(rb"\b(\w*(?:Test|Assert)\w*)\s*\.\s*[a-z]\w*\s*\(")
_TEAR_DOWN = re.compile(rb"@After(?:Each|Method)?\b|\btearDown\s*\(\s*\)\s*(?:throws|\{)")
_STUBBING = re.compile(rb"\b(?:when|given)\s*\(")
_STRICT = re.compile(rb"StrictStubs|STRICT_STUBS")
_CODE = re.compile(rb"->|::|\)\s*\{|=\s*[a-z][\w$]*\s*\(")
_TESTING = re.compile(r"junit|testng|assertj|hamcrest|mockito|truth|Test|Assert|\.test")
_HARMLESS_BASES = frozenset({"TestCase", "Object", "Assert", "Assertions", "WithAssertions"})


@dataclass(frozen=True, slots=True)
class _Helper:
    name: str
    checks: bool
    tears_down: bool
    stubs: bool = False
    own_calls: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    """With the variables that it passes on, since a field may hold a lambda."""
    types: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()
    """The classes that it calls and that are named like test code."""


@dataclass(frozen=True, eq=False)
class _File:
    unit: Unit
    helpers: dict[str, list[_Helper]]
    """Its methods, and its fields that hold code."""
    strict: bool = False
    """It asks Mockito to fail a test that leaves a stub unused, which makes stubbing a verification."""

    @cached_property
    def ambient(self) -> set[str]:
        """The classes that any of its methods may use without naming them."""
        members = (member for info in self.unit.classes for member in info.members)
        fields = " ".join(member.type for member in members if member.parameters is None)
        return {*(line.rpartition(".")[0] for line in self.unit.static_imports), *_TYPE.findall(fields)}


_files: Memo[_File | None] = Memo(256)
_helpers: Memo[_Helper] = Memo(4096)


class Helpers:
    """Those within reach of one document."""

    def __init__(self, index: Index, clean: Document) -> None:
        self._index = index
        self._near = clean.path
        self._home = _read(clean, summarize(clean))
        self._named: dict[tuple[_File, str], _File | None] = {}

    def check(self, method: Method) -> bool:
        family, complete = self._family(self._home)
        endings = [
            (file, each)
            for file in family
            for helpers in file.helpers.values()
            for each in helpers
            if each.tears_down
        ]
        pending = [*endings, (self._home, _helper(method))]
        seen = {helper for _, helper in pending}
        reach, calls = dict.fromkeys(family), set[str]()
        while pending:
            file, helper = pending.pop()
            if helper.stubs and any(each.strict for each in family):
                return True
            if helper.checks or any(self._file(file, name) is None for name in helper.hosts):
                return True
            if any(self._is_unknown(file, name, complete) for name in helper.own_calls):
                return True
            ambient = (other for each in self._family(file)[0] for other in self._files(each, each.ambient))
            for other in (*self._files(file, helper.types), *ambient):
                reach.update(dict.fromkeys(self._family(other)[0]))
            calls |= helper.calls
            for other in reach:
                # The code under test may call any method of a fake that the test creates.
                fakes = {info.simple for info in other.unit.classes if info.simple in helper.calls}
                methods = {
                    m.name for info in other.unit.classes if info.simple in fakes for m in info.members
                }
                for name in (calls | methods) & other.helpers.keys():
                    pending += ((other, each) for each in other.helpers[name] if each not in seen)
                    seen.update(other.helpers[name])
        return False

    def _is_unknown(self, file: _File, name: str, complete: bool) -> bool:
        """Whether a call without a receiver may reach a method that is abstract or has no source here."""
        family, own_complete = self._family(file)
        if any(name in each.helpers for each in family):
            return False
        if any(line.endswith(f".{name}") for line in file.unit.static_imports):
            return False
        members = (member for each in family for info in each.unit.classes for member in info.members)
        return not (complete and own_complete) or any(each.name == name for each in members)

    def _family(self, file: _File) -> tuple[list[_File], bool]:
        """The file and those of its classes' supertypes, and whether no superclass is missing from them."""
        family, complete = [file], True
        for each in family:
            declared = {info.simple for info in each.unit.classes}
            for info in each.unit.classes:
                for name in {written.partition("<")[0] for written in info.supertypes} - declared:
                    parent = self._file(each, name)
                    if parent is None:
                        complete &= bool(info.outer) or name.rpartition(".")[2] in _HARMLESS_BASES
                    elif parent not in family:
                        family.append(parent)
        return family, complete

    def _files(self, user: _File, names: Iterable[str]) -> list[_File]:
        return [file for name in names if (file := self._file(user, name))]

    def _file(self, user: _File, name: str) -> _File | None:
        """The test code that declares a class, by the name that `user` has for it."""
        if (user, name) not in self._named:
            own = any(info.simple == name for info in user.unit.classes)
            self._named[user, name] = user if own else self._find(user.unit, name)
        return self._named[user, name]

    def _find(self, unit: Unit, name: str) -> _File | None:
        first = name.partition(".")[0]
        names = [name] if first.islower() else [line for line in unit.imports if line.endswith(f".{first}")]
        wildcards = (line[:-2] for line in unit.imports if line.endswith(".*"))
        for full in names or [f"{home}.{first}" for home in (unit.package, *wildcards)]:
            top = re.match(r"((?:[a-z_][\w$]*\.)*)\.?([\w$]+)", full)
            if top is None or full.startswith("java."):
                continue
            place = self._index.declaring(top[1].rstrip("."), top[2], self._near, thorough=False)
            other = self._index.unit(place) if place else None
            if place and other:
                return self._test_code(place, other)
        return None

    def _test_code(self, place: Place, unit: Unit) -> _File | None:
        root = self._index.sources.root
        folders = Path(place).parts[len(root.parts) if root else 0 : -1]
        lines = (Path(place).name, *unit.imports, *unit.static_imports)
        if not any("test" in each.lower() for each in folders) and not any(map(_TESTING.search, lines)):
            return None
        # A new summary is the sign that the file has changed. The entry keeps it, and so its identity, alive.
        return _files.get(id(unit), self._load, place, unit)

    def _load(self, place: Place, unit: Unit) -> _File:
        document = self._index.document(place)
        return _read(document, unit) if document else _File(unit, {})


def _read(document: Document, unit: Unit) -> _File:
    helpers = defaultdict(list)
    for method in methods_in(document):
        helpers[method.facts.name].append(_helper(method))
    for name, source in _fields(document.tree.root_node):
        helpers[name].append(_helpers.get(source, _describe, name, source))
    return _File(unit, dict(helpers), bool(_STRICT.search(document.data)))


def _fields(holder: Node) -> Iterator[tuple[str, bytes]]:
    """Those whose value may be a lambda or an anonymous class, or what a helper made."""
    for node in members_of(holder):
        if node.type in CLASSES:
            yield from _fields(node)
        elif node.type == "field_declaration" and _CODE.search(source := node.text or b""):
            yield field_text(child(node, "declarator"), "name"), source


def _helper(method: Method) -> _Helper:
    return _helpers.get(method.source, _describe, method.facts.name, method.source, method)


def _describe(name: str, source: bytes, method: Method | None = None) -> _Helper:
    mask = masked(source)
    tears_down = bool(_TEAR_DOWN.search(mask))
    if (method.facts.checks if method else CHECKS.search(mask)) or _VERDICTS.search(mask):
        return _Helper(name, True, tears_down)
    body = mask[mask.find(b"{" if method else b"=") :]
    calls = (called or referred for called, referred in _CALLED.findall(body))
    return _Helper(
        name,
        checks=False,
        tears_down=tears_down,
        stubs=bool(_STUBBING.search(body)),
        own_calls=method.facts.calls if method else frozenset(),
        calls=frozenset(map(decode, (*calls, *_VARIABLE.findall(body)))),
        types=frozenset(_TYPE.findall(decode(mask))),
        hosts=frozenset(map(decode, _STATIC_HOST.findall(body))),
    )
