"""Finds, without running it, why a value would not repeat or a test must not run unasked."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from assertls_engine import reasons
from assertls_engine.document import Document, ancestors
from assertls_engine.java.drafts import mask_of
from assertls_engine.java.frames import Frame, Frames
from assertls_engine.java.notation import LOOPS
from assertls_engine.java.syntax import CLASSES, child, members_of, parse_expression
from assertls_engine.java.taint import Tracer
from assertls_engine.java.wells import Taint
from assertls_engine.targets import Target

if TYPE_CHECKING:
    from assertls_engine.java.scene import JavaScene

_HAZARDS = {
    reasons.CONTAINERS: rb"""@(Testcontainers|Container)\b | \bDockerImageName\b
        | \bnew\s+\w*(SQL|DB|Generic|Kafka|Compose|Redis|Stack)Container\b""",
    reasons.PROCESSES: rb"\b(ProcessBuilder | getRuntime\(\)\s*\.(exec|halt|exit) | System\.exit)\b",
    reasons.NETWORK: rb"""\b(new\s+(Server|Datagram)?Socket | \w*SocketChannel | DriverManager
        | Http(Client|Server|URLConnection) | OkHttpClient | (Test)?RestTemplate | WebClient | RestAssured
        | MockWebServer | WireMock\w* | openConnection | (RANDOM|DEFINED)_PORT)\b""",
    reasons.WRITES: rb"""\bFiles\.(write|create|delete|move|copy|set|new(BufferedWriter|OutputStream))
        | \bnew\s+(File(OutputStream|Writer)\b | RandomAccessFile\b | Print(Writer|Stream)\(("|new\ File\b))
        | \bFileUtils\.(write|delete|force|copy|move|clean|touch) | \.delete\(\)
        | \.(createNewFile|createTempFile|mkdirs?|renameTo|deleteOnExit|newFile|newFolder)\(""",
}
_PATTERNS = {reason: re.compile(pattern, re.VERBOSE) for reason, pattern in _HAZARDS.items()}


def instability(scene: "JavaScene", target: Target) -> str | None:
    """Why the value would differ on another day or machine, even if a second run repeats it."""
    expression = parse_expression(target.actual)
    taints = _tracer(scene).of_target(expression) if expression else ()
    return next((taint.value for taint in Taint if taint in taints and taint.value), None)


def hazard(scene: "JavaScene") -> str | None:
    """Why the test must wait until the user asks for a run."""
    start = scene.site.span.start
    above = [span.start for span in scene.unfinished if scene.method.start_byte <= span.start < start]
    above += _errors(scene.method, start)
    if above:
        return reasons.unfinished(scene.document.data, min(above))
    # The whole test runs, not only what stands above the site.
    frames = Frames(Frame(scene.scope)).roots
    code = [_code(scene.document, scene.method), *(_code(f.scope.document, f.scope.node) for f in frames)]
    for declaration in (node for node in ancestors(scene.method) if node.type in CLASSES):
        fields = (
            node
            for node in members_of(declaration)
            if node.type in ("field_declaration", "static_initializer")
        )
        code += [_header(scene.document, declaration), *(_code(scene.document, node) for node in fields)]
    return _hazard_of(b"\n".join(code))


def hazard_in(document: Document, node: Node) -> str | None:
    """What this very code does to the world, without what it calls."""
    return _hazard_of(_code(document, node))


def _hazard_of(code: bytes) -> str | None:
    return next((reason for reason, pattern in _PATTERNS.items() if pattern.search(code)), None)


@lru_cache(maxsize=4)
def _tracer(scene: "JavaScene") -> Tracer:
    # In a loop, what stands below the site has run by its second visit.
    loops = [node.end_byte for node in scene.scope.around if node.type in LOOPS]
    return Tracer(Frame(scene.scope, end=max([scene.site.span.start, *loops])))


def _errors(node: Node, end: int) -> list[int]:
    """The offsets of the syntax errors before `end`."""
    pending, found = [node], []
    while pending:
        current = pending.pop()
        if current.has_error and current.start_byte < end:
            found += [current.start_byte] if current.is_error or current.is_missing else []
            pending += current.children
    return found


def _code(document: Document, node: Node) -> bytes:
    return mask_of(document)[node.start_byte : node.end_byte]


def _header(document: Document, declaration: Node) -> bytes:
    return mask_of(document)[declaration.start_byte : (child(declaration, "body") or declaration).start_byte]
