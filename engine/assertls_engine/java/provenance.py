"""Finds the calls that made an object and filled it, wherever in the project they stand."""

from collections.abc import Iterator

from tree_sitter import Node

from assertls_engine.document import text_of
from assertls_engine.java.expressions import resolve
from assertls_engine.java.frames import Call, Frame, Frames
from assertls_engine.java.syntax import CALLS, LITERALS, arguments, bare, child, parts, receiver

# An expression with the frame that it stands in.
Held = tuple[Frame, Node]

_MAX_VISITS = 80


def makers(frames: Frames, start: Held) -> list[Held]:
    """The calls that lead to the value: constructors, factories, builders and setters."""
    pending = [start]
    for frame, node in pending:
        call = frames.call(frame, node) if node.type in CALLS else None
        for source in _sources(frames, frame, node, call):
            if source[1].type not in LITERALS and len(pending) < _MAX_VISITS and source not in pending:
                pending.append(source)
    return [(frame, node) for frame, node in pending if node.type in CALLS]


def holder_of(call: Call | None) -> Held | None:
    """The object on which a call is made. Without a receiver it is that of the calling method."""
    while call is not None and call.node.type == "method_invocation" and not call.member.static:
        subject = receiver(call.node)
        if subject is not None and subject.type not in ("this", "super"):
            return call.frame, subject
        call = call.frame.call
    return None


def _sources(frames: Frames, frame: Frame, node: Node, call: Call | None) -> Iterator[Held]:
    if node.type in CALLS:
        entered = frames.enter(call) if call and node.type == "method_invocation" else None
        if (subject := receiver(node)) is not None:
            yield frame, subject
        if entered:
            yield from (
                (entered, value) for each in entered.nodes("return_statement") for value in parts(each)
            )
        else:
            # A container, a wrapper or a repository hands back what it was given.
            yield from ((frame, argument) for argument in arguments(node))
    elif node.type == "identifier" and (local := frame.at(node).local(text_of(node))):
        home = frames.test if frame.detached else frame
        if local.initializer is not None:
            yield home, local.initializer
        if home.call:
            yield from ((home.call.frame, argument) for argument in home.given(local.name))
        yield from _uses(home, local.name)
    elif node.type in ("identifier", "field_access"):
        use = resolve(frame.at(node), node)
        if use and frame.scope.classes.in_project(use.member.owner):
            scope = frames.body(use.member)
            declarator = child(scope.node, "declarator") if scope else None
            if scope and (value := child(declarator, "value")) is not None:
                yield Frame(scope), value
            for writer in frames.within(use.member.owner)[0]:
                yield from _uses(writer, use.member.name)
    elif node.type == "ternary_expression":
        yield from ((frame, branch) for branch in parts(node)[1:])
    elif bare(node) != node:
        yield frame, bare(node)


def _uses(frame: Frame, name: str) -> Iterator[Held]:
    """What is assigned to a variable, and the calls that hand something to it."""
    yield from ((frame, parts(node)[-1]) for assigned, node in frame.assignments if assigned == name)
    yield from (
        (frame, node) for _, node in frame.calls if text_of(receiver(node)) == name and arguments(node)
    )
