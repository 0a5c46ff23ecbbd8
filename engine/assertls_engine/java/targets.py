"""What could be asserted at a site (the paper's ActVCon, widened), with the clues that rank it."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from tree_sitter import Node

from assertls_engine.checks import Relation
from assertls_engine.document import text_of
from assertls_engine.java.effects import SOMETHING, Effects, depends_on
from assertls_engine.java.expressions import resolve, type_of
from assertls_engine.java.flow import usable
from assertls_engine.java.history import Event, History, last_call, names_in, value_of
from assertls_engine.java.paths import SCALARS, Paths, Step
from assertls_engine.java.scope import Scope, Variable
from assertls_engine.java.syntax import (
    CALLS,
    arguments,
    bare,
    chain,
    field_text,
    find,
    is_literal,
    parse_expression,
    parts,
)
from assertls_engine.java.types import INT, OBJECT, STRING, Type
from assertls_engine.targets import Clue, Kind, Target, words_of

_MOCK = re.compile(r"(?:\w+\.)?(?:mock|create\w*Mock)\(")
_FACTORY = re.compile(
    r"(?:Arrays|Collections|List|Set|Map|Optional|BigDecimal|Paths?|Integer|Long|Double)\.\w+\("
)
_BINDERS = ("catch_formal_parameter", "enhanced_for_statement", "lambda_expression")
_WORD = re.compile(r'"[\w.:@-]+"')
_ROOTS = 8
_KEYS = 5
_ITEMS = 6
_BRANCHES = 6
_PER_BRANCH = 10
_DEEPER = 36


@dataclass(frozen=True)
class Root:
    """A value from which paths start."""

    actual: str
    type: Type
    clues: frozenset[Clue] = frozenset()
    real: Type | None = None
    """Its class, where the test shows it."""
    touches: frozenset[str] = frozenset()
    """The fields of it that the latest statements set."""
    counted: bool = False
    """It is the collection whose size its holder gives as its own."""


class Finder:
    def __init__(self, scope: Scope, effects: Effects, history: History, focal_subject: str) -> None:
        self._scope = scope
        self._classes = scope.classes
        self._effects = effects
        self._history = history
        self._focal_subject = focal_subject
        self._paths = Paths(scope, effects)

    def targets(self) -> Iterator[Target]:
        """Those that the types of the variables lead to, the most recently used variable first."""
        for root in self.roots:
            yield from self.under(root)

    @cached_property
    def roots(self) -> list[Root]:
        events = self._history.events
        mentioned = [name for event in events for name in (*event.assigned, *event.names, *event.changed)]
        variables = {variable.name: variable for variable in self._scope.variables}
        order = [name for name in dict.fromkeys([*mentioned, *variables]) if name in variables]
        kept = (variables[name] for name in order if self._is_subject(variables[name], name in mentioned))
        roots = [self._root(variable) for variable, _ in zip(kept, range(_ROOTS), strict=False)]
        return [*self._captured(), *self._discarded(), *roots]

    def under(self, root: Root, depth: int = 0) -> Iterator[Target]:
        """The value itself and the paths from it, the shorter ones first.

        In a graph of objects such as a document's tree they are endless, so only a few go past one step.
        """
        waiting: deque[tuple[Root, int]] = deque()
        yield from self._level(root, depth, waiting)
        room = _DEEPER
        while waiting and room > 0:
            found = list(islice(self._level(*waiting.popleft(), waiting), _PER_BRANCH))
            room -= len(found)
            yield from found

    def _level(self, root: Root, depth: int, waiting: deque[tuple[Root, int]]) -> Iterator[Target]:
        """The value and its plain properties. What leads further is left `waiting`."""
        value_type = self._classes.value_type(root.type)
        clues = root.clues
        if root.touches and (value_type.kind is not Kind.OBJECT or depth):
            clues |= {Clue.CHANGED}
        if value_type.kind is Kind.UNKNOWN:
            clues |= {Clue.TYPE_GUESSED}
        elif not self._paths.has_literal(root.type) and (value_type.kind is not Kind.OBJECT or not depth):
            clues |= {Clue.GENERIC}
        if value_type.kind is not Kind.ITERATOR:
            # A size is easier to get right than all the elements.
            whole = value_type.kind in (Kind.LIST, Kind.SET) and depth > 0
            yield Target(root.actual, value_type, clues=clues, depth=depth + 2 * whole)
        if value_type.kind in SCALARS or root.actual in self._null:
            return
        waiting.extend((item, depth + 1) for item in self._items(root))
        branches = 0
        steps = self._paths.steps(root.type, root.real)
        affected = self._affected(root, steps)
        sizes = {step.reads for step in steps if step.text == ".size()"} - {SOMETHING}
        for step in sorted(steps, key=lambda step: step.text not in affected):
            changed = root.touches if step.text in affected else frozenset()
            if step.key is not None:
                if depth < 2:
                    waiting.extend((item, depth + 1) for item in self._indexed(root, step))
                    yield from self._lookups(root, step, depth, bool(changed))
                continue
            inner = Root(root.actual + step.text, step.type, root.clues, None, changed, step.reads in sizes)
            redundant = step.text == ".isEmpty()" and value_type.kind is not Kind.OBJECT
            redundant |= step.text == ".size()" and root.counted
            textual = self._classes.is_a(root.type, "java.lang.CharSequence")
            if redundant or (
                step.text == ".toString()" and self._classes.in_project(root.type.name) and not textual
            ):
                inner = replace(
                    inner, clues=inner.clues | {Clue.GENERIC}, touches=changed if redundant else frozenset()
                )
            kind = self._classes.value_type(step.type).kind
            below = depth + 1 + _is_internal(step)
            if kind in SCALARS:
                yield replace(next(self._level(inner, below, waiting)), external=step.external)
            elif not step.external and step.type.name != root.type.name and self._worth(inner, depth):
                branches += 1
                waiting.extend([(inner, below)] if changed or branches <= _BRANCHES else ())

    def _affected(self, root: Root, steps: list[Step]) -> set[str]:
        """The steps that read what was set. All of a new object was, so there the calls' names decide."""
        affected = {step.text for step in steps if depends_on(step.reads, root.touches)}
        topic = words_of(self._history.topic) if Clue.RETURNED in root.clues else set()
        return {text for text in affected if topic and topic & words_of(text)} or affected

    def _worth(self, inner: Root, depth: int) -> bool:
        """Paths are followed as far as the test's changes go; without one, only a step or two."""
        if inner.touches:
            return depth < 3
        return depth == 0 and Clue.INPUT not in inner.clues

    def _items(self, root: Root) -> Iterator[Root]:
        """The elements that are known to exist."""
        length = min(self._history.lengths.get(root.actual, 0), _ITEMS)
        kind = self._classes.value_type(root.type).kind if length else Kind.UNKNOWN
        if kind is Kind.OPTIONAL and root.type.args:
            items, item = [f"{root.actual}.get()"], root.type.args[0].upper
        elif kind in (Kind.ARRAY, Kind.LIST):
            form = "{}[{}]" if kind is Kind.ARRAY else "{}.get({})"
            items, item = (
                [form.format(root.actual, at) for at in range(length)],
                self._classes.item_type(root.type),
            )
        else:
            return
        yield from (replace(root, actual=actual, type=item, real=None) for actual in items)

    def _indexed(self, root: Root, step: Step) -> Iterator[Root]:
        if step.key == INT and _takes_index(step):
            for at in range(min(self._history.lengths.get(root.actual, 0), _ITEMS)):
                yield Root(f"{root.actual}{step.text}({at})", step.type, root.clues)

    def _lookups(self, root: Root, step: Step, depth: int, changed: bool) -> Iterator[Target]:
        for text, given, passed_to in self._keys:
            own = names_in(root.actual)[0] in passed_to
            fits = (
                step.key is not None
                and text != root.actual
                and (
                    self._fits(given, step.key)
                    or (own and step.key == OBJECT and given.known and given != INT)
                )
            )
            # A number could be an index, and an unknown key could be refused.
            if fits and (own or not step.throws) and (given != INT or (own and not _takes_index(step))):
                clues = root.clues | (
                    {Clue.CHANGED} if changed and (own or Clue.RETURNED in root.clues) else set()
                )
                value_type = self._classes.value_type(step.type)
                yield Target(
                    f"{root.actual}{step.text}({text})", value_type, clues=clues, depth=depth + 3 - own
                )

    def _fits(self, given: Type, key: Type) -> bool:
        if given.unboxed.primitive or key.unboxed.primitive:
            return given.unboxed == key.unboxed
        return (
            given == STRING
            if key == OBJECT
            else key.known and given.known and self._classes.assignable(given, key)
        )

    @cached_property
    def _keys(self) -> list[tuple[str, Type, set[str]]]:
        """The latest first arguments and strings of the test, each with the variables it was given to."""
        keys: dict[str, tuple[str, Type, set[str]]] = {}
        for place, event in enumerate(self._history.events):
            # What has just been looked up one way is often looked up in another.
            asked = event.assertion if place == 0 else None
            node = parse_expression(asked.actual) if asked else event.node if event.acts else None
            for call in find(node, *CALLS) if node is not None else ():
                for argument in arguments(call)[:1]:
                    text = text_of(argument)
                    variable = self._scope.variable(text) if argument.type == "identifier" else None
                    constant = argument.type == "field_access" and field_text(argument, "field").isupper()
                    plain = is_literal(argument) and len(text) < 40 and text != "null"
                    if not asked and self._is_content(call, variable.initializer if variable else argument):
                        continue
                    if plain or constant or (variable and usable(self._scope, variable)):
                        entry = keys.setdefault(text, (text, type_of(self._scope, argument), set()))
                        entry[2].update(
                            [text_of(chain(call)[0])] if call.type == CALLS[0] else event.assigned
                        )
            if len(keys) >= _KEYS:
                break
        return list(keys.values())[:_KEYS]

    def _is_content(self, call: Node, given: Node | None) -> bool:
        """Whether a text is handed to a parser or a factory, rather than being a key to look up."""
        if given is None or given.type != "string_literal" or _WORD.fullmatch(text_of(given)):
            return False
        use = resolve(self._scope.at(call), call)
        return use is not None and use.member.static

    @cached_property
    def _null(self) -> set[str]:
        return {parsed.actual for parsed in self._history.standing if parsed.relation is Relation.NULL}

    def _is_subject(self, variable: Variable, mentioned: bool) -> bool:
        if field := variable.field:
            inherited = not self._classes.in_project(field.owner)
            constant = field.static and "final" in field.modifiers
            return "mock" not in field.modifiers and not inherited and (mentioned or not constant)
        return not _MOCK.match(text_of(variable.initializer)) and usable(self._scope, variable)

    def _root(self, variable: Variable) -> Root:
        name, events = variable.name, self._history.events
        clues = {Clue.FOCAL} if name == self._focal_subject else set()
        if name in self._recent:
            clues.add(Clue.RECENT)
        if self._is_setup(name):
            clues.add(Clue.INPUT)
        elif name in self._results:
            clues.add(Clue.RETURNED)
        made = bare(variable.initializer) if variable.initializer is not None else None
        fixed = not any(name in event.assigned and event.node != variable.declaration for event in events)
        known = made is not None and made.type == "object_creation_expression" and fixed
        real = type_of(self._scope, made) if known else None
        return Root(name, variable.type, frozenset(clues), real, self._touches(variable))

    @cached_property
    def _recent(self) -> set[str]:
        """The variables that the last statement was about."""
        if self._entered:
            return {self._entered}
        for event in self._history.events[:1]:
            if event.assertion:
                return set(names_in(event.assertion.actual)[:1])
            if event.assigned and not self._is_setup(event.assigned[0]):
                return set(event.assigned)
            return {*event.names, *event.changed}
        return set()

    @cached_property
    def _results(self) -> set[str]:
        """The variables that hold what the latest calls gave."""
        results = {self._entered} if self._entered else set(self._latest.assigned if self._latest else ())
        if self._history.events and self._history.events[0].assertion:
            # Having begun with one of several results, people go on with it.
            results |= self._recent & {name for action in self._history.actions for name in action.assigned}
        return results

    @cached_property
    def _latest(self) -> Event | None:
        """The last action that does more than spell out a value."""
        actions = self._history.actions
        return next((a for a in actions if not (a.assigned and self._is_setup(a.assigned[0]))), None)

    @cached_property
    def _entered(self) -> str:
        """The caught exception or the element of a loop or a lambda, if only assertions have followed it."""
        acted = self._latest.node.start_byte if self._latest else 0
        for local in self._scope.body.locals:
            binds = local.declaration.type in _BINDERS
            if binds and acted < local.start <= self._scope.offset <= local.end:
                return local.name
        return ""

    def _touches(self, variable: Variable) -> frozenset[str]:
        """The fields that the latest statements set in the variable's object."""
        name, actions = variable.name, self._history.actions
        if not actions or self._classes.value_type(variable.type).kind in SCALARS:
            return frozenset()
        changing = [action for action in actions if name in action.changed]
        if name in self._results:
            making = [action for action in actions if name in action.assigned]
            return frozenset().union(*(action.touches for action in changing or making))
        if self._results:
            # The last call gave a result, and what it did besides comes second.
            return actions[0].touches if name in actions[0].changed and not self._entered else frozenset()
        if changing:
            return frozenset().union(*(action.touches for action in changing))
        # It may be a part of what was changed, unless it is just another object of the same class.
        shared = (
            self._classes.in_project(variable.type.name) and variable.type.name not in self._changed_types
        )
        return actions[0].touches - SOMETHING if shared else frozenset()

    @cached_property
    def _changed_types(self) -> set[str]:
        variables = (
            self._scope.variable(name) for action in self._history.actions for name in action.changed
        )
        return {variable.type.name for variable in variables if variable}

    def _is_setup(self, name: str) -> bool:
        """Whether the variable still holds just what the test spelled out."""
        variable = self._scope.variable(name)
        if variable is None or name.lower().startswith(("expect", "want")):
            return True
        for event in self._history.events:
            if name in event.changed:
                return False
            if name in event.assigned and event.node != variable.declaration:
                value = value_of(event.node)
                return value is not None and "=" in text_of(event.node) and self._is_spelled_out(value)
        if variable.field:
            return (variable.field.static and "final" in variable.field.modifiers) or self._is_injected(
                variable
            )
        if variable.parameter:
            return variable.declaration is not None and variable.declaration.type != "lambda_expression"
        return variable.initializer is not None and self._is_spelled_out(variable.initializer)

    def _is_injected(self, variable: Variable) -> bool:
        """Whether a field holds a plain value that only a framework sets, such as a port."""
        own = variable.field is not None and self._classes.is_own(variable.field.owner)
        if not own or self._classes.value_type(variable.type).kind not in SCALARS:
            return False
        name, code = re.escape(variable.name), self._scope.document.text()
        return not re.search(rf"{name}\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)|(?:\+\+|--){name}", code)

    def _is_spelled_out(self, node: Node) -> bool:
        node = bare(node)
        if is_literal(node) or (node.type.startswith("array_") and node.type != "array_access"):
            return True
        if node.type == "object_creation_expression":
            return not self._classes.in_project(type_of(self._scope.at(node), node).name)
        if node.type == "binary_expression":
            return all(
                part.type == "identifier" or self._is_spelled_out(part) for part in parts(node)[::-1][:8]
            )
        return len(chain(node)) == 2 and bool(_FACTORY.match(text_of(node)))

    def _captured(self) -> Iterator[Root]:
        """The arguments that Mockito's captors have caught since the last action."""
        for event in takewhile(lambda event: not event.acts, self._history.events):
            for name in re.findall(r"([\w$]+)\.capture\(\)", text_of(event.node)):
                captor = self._scope.variable(name)
                if captor and captor.type.simple == "ArgumentCaptor" and captor.type.args:
                    clues = frozenset({Clue.RETURNED, Clue.RECENT})
                    yield Root(f"{name}.getValue()", captor.type.args[0].upper, clues)

    def _discarded(self) -> Iterator[Root]:
        """The result of a bare call just above, if calling it again does no harm."""
        for event in self._history.events[:1]:
            call = last_call(event.node) if event.acts and not event.assigned else None
            use = resolve(self._scope, call) if call is not None else None
            if call is None or use is None or use.type.name == "void" or "\n" in text_of(call):
                return
            names = (self._scope.variable(name) for name in names_in(text_of(call)))
            if self._effects.pure(self._scope, call) and all(usable(self._scope, v) for v in names if v):
                yield Root(text_of(call), use.type, frozenset({Clue.RETURNED, Clue.RECENT}))


def _is_internal(step: Step) -> bool:
    """Whether the step is a field that the test can see only because it shares the package."""
    return (
        step.member is not None and step.member.parameters is None and "public" not in step.member.modifiers
    )


def _takes_index(step: Step) -> bool:
    return step.text == ".get" or step.text.endswith("At")
