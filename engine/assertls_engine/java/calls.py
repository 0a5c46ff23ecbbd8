"""Calls of the method under test that belong inside the assertion, because no statement makes them."""

from collections.abc import Iterator

from assertls_engine.document import text_of
from assertls_engine.java.classes import Use
from assertls_engine.java.documented import example_arguments
from assertls_engine.java.effects import Effects
from assertls_engine.java.expressions import type_of
from assertls_engine.java.flow import usable
from assertls_engine.java.focal import Focal
from assertls_engine.java.history import History
from assertls_engine.java.imports import Imports
from assertls_engine.java.paths import SCALARS
from assertls_engine.java.scope import Scope
from assertls_engine.java.syntax import parse_expression
from assertls_engine.java.types import Type
from assertls_engine.java.validity import compiles
from assertls_engine.targets import Clue, Target

_EXAMPLES = 6


def focal_calls(scope: Scope, effects: Effects, history: History, focal: Focal) -> Iterator[Target]:
    """On the inputs that the test has prepared and not used, then on those of the documented examples."""
    member = focal.member
    holder = Imports(scope).type(member.owner)
    subject = holder.text if member.static else focal.subject
    if not subject or (member.static and holder.imports) or not effects.harmless(member):
        return
    acted = any(f"{member.name}(" in text_of(action.node) for action in history.actions)
    overloads = scope.classes.members(Type(member.owner), member.name) if not acted else []
    prepared = [given for use in overloads if (given := _prepared(scope, history, use)) is not None]
    documented = example_arguments(scope, member)[::-1][:_EXAMPLES] if member.static and not acted else []
    for given in (*prepared, *documented):
        node = parse_expression(f"{subject}.{member.name}({given})")
        if node is not None and compiles(scope, node) and effects.pure(scope, node):
            value_type = scope.classes.value_type(type_of(scope, node))
            clues = {Clue.FOCAL, Clue.RETURNED} if given and given in prepared else {Clue.FOCAL}
            if value_type.kind in SCALARS:
                yield Target(text_of(node), value_type, clues=frozenset(clues), depth=1)


def _prepared(scope: Scope, history: History, use: Use) -> str | None:
    """The arguments, if the locals that nothing has read yet fit the parameters in order."""
    read = {name for event in history.events for name in event.names if name not in event.assigned}
    unread = [
        variable
        for variable in reversed(scope.variables)
        if variable.field is None
        and variable.name not in read
        and not variable.name.lower().startswith(("expect", "want", "result"))
        and usable(scope, variable)
    ]
    given = []
    for parameter in use.parameters:
        fitting = next(
            (v for v in unread if v.type.known and scope.classes.assignable(v.type, parameter)), None
        )
        if fitting is None:
            return None
        unread.remove(fitting)
        given.append(fitting.name)
    return ", ".join(given) if use.member.parameters is not None else None
