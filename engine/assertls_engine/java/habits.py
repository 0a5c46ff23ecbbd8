"""Targets that the author has shown a liking for: in other tests, or earlier in this one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from assertls_engine.checks import Relation
from assertls_engine.document import text_of
from assertls_engine.java.effects import SOMETHING, Effects, depends_on
from assertls_engine.java.expressions import likely_type, resolve, type_of
from assertls_engine.java.history import History, index_of
from assertls_engine.java.paths import SCALARS
from assertls_engine.java.scope import Scope
from assertls_engine.java.siblings import UNTELLING, Siblings, call_name, examined, split_path
from assertls_engine.java.syntax import arguments, chain, field_text, parse_expression, receiver
from assertls_engine.java.targets import Root
from assertls_engine.java.validity import compiles
from assertls_engine.targets import Clue, Kind, Target

_ARGUMENTS = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_INDEX = re.compile(r"(?<=[(\[])\d{1,3}(?=[)\]])")
_FIRST_ITEM = frozenset({"getFirst", "getLast", "first", "last", "element", "orElseThrow", "getAsInt"})
_PER_ROOT = 10
_VOUCHERS = 2


class Habits:
    """`so_far` is the code that has run before the site."""

    def __init__(
        self, scope: Scope, effects: Effects, history: History, siblings: Siblings, so_far: str
    ) -> None:
        self._scope = scope
        self._effects = effects
        self._history = history
        self._siblings = siblings
        self._words = set(re.findall(r"\w+", so_far))

    def applied(self, roots: Sequence[Root], found: Sequence[Target]) -> list[Target]:
        """`found` with what the habits say about each, and the habitual paths that it lacks."""
        targets: dict[str, Target] = {}
        for each in found:
            targets.setdefault(each.actual, each)
        for root in roots:
            for path, count, similar in self._paths(root):
                target = targets.get(root.actual + path) or self._target(root, path, count >= _VOUCHERS)
                if target is not None:
                    clues = target.clues - {Clue.GENERIC} | ({Clue.SIMILAR} if similar else set())
                    # Another test's arguments are a last resort here.
                    clues |= set() if self._concerns_test(path) else {Clue.INPUT}
                    siblings = max(count, target.siblings)
                    depth = min(target.depth, 1 if similar else 2)
                    targets[target.actual] = replace(
                        target, clues=clues, siblings=siblings, depth=depth, external=False
                    )
        return [self._marked(target) for target in targets.values()]

    def _paths(self, root: Root) -> Iterator[tuple[str, int, bool]]:
        """Each with the number of other tests that assert it, and whether it is due at this very point."""
        local = self._scope.local(root.actual)
        keys = {root.actual, local.written if local else "", root.type.simple + "[]" * root.type.dims}
        counts = {path: n for (key, path), n in self._siblings.counts.most_common() if key in keys}
        events, actions = self._history.events, self._history.actions
        after = call_name(actions[0].node) if actions else ""
        previous = split_path(examined(events[0].assertion))[1] if events and events[0].assertion else None
        done = {examined(parsed) for parsed in self._history.standing}
        due = [
            habit.path
            for habit in self._siblings.alike
            if habit.root in keys
            and habit.previous == previous
            and (previous or habit.after == after)
            and root.actual + habit.path not in done
        ]
        closest = next(filter(self._concerns_test, due), None)
        yield from ((path, counts.get(path, 0), path == closest) for path in due)
        yield from ((path, counts.get(path, 0), True) for path in self._earlier(root, previous))
        fitting = (path for path in counts if self._concerns_test(path))
        yield from ((path, counts[path], False) for path, _ in zip(fitting, range(_PER_ROOT), strict=False))

    def _earlier(self, root: Root, previous: str | None) -> Iterator[str]:
        """What this test asserted on such a value at the same point before, and the next index."""
        before: str | None = None
        for event in reversed(self._history.events):
            name, path = split_path(examined(event.assertion)) if event.assertion else ("", None)
            variable = self._scope.variable(name) if name else None
            same_point = before == previous or _INDEX.sub("", before or "?") == _INDEX.sub("", previous or "")
            telling = event.assertion and event.assertion.relation not in UNTELLING
            if variable and path is not None and variable.type == root.type and same_point and telling:
                index = _INDEX.search(previous or "")
                yield _INDEX.sub(index[0], path, count=1) if index and before != previous else path
            before = path
        if previous and _INDEX.search(previous) and root.actual in self._history.events[0].names:
            head, number, tail = previous.rpartition(_INDEX.findall(previous)[-1])
            yield f"{head}{int(number) + 1}{tail}"

    def _concerns_test(self, path: str) -> bool:
        """Whether this test has mentioned the arguments in a path. A small index needs no mention."""
        given = " ".join(_ARGUMENTS.findall(path))
        words = {word for word in re.findall(r"\w+", given) if not _INDEX.search(f"({word})") or "," in given}
        return words <= self._words and not re.search(r"\bnull\b|\"\s*\"", given)

    def _target(self, root: Root, path: str, vouched: bool) -> Target | None:
        node = parse_expression(root.actual + path)
        steps = chain(node) if node is not None else []
        if node is None or text_of(steps[0]) != root.actual or not self._holds(steps):
            return None
        value_type = self._scope.classes.value_type(likely_type(self._scope, node))
        if value_type.kind in (Kind.VOID, Kind.ITERATOR):
            return None
        if not self._effects.pure(self._scope, node, vouched=vouched):
            return None
        first = resolve(self._scope, steps[1]) if len(steps) > 1 else None
        reads = (
            self._effects.of(first.member).reads
            if first and first.member.parameters is not None
            else SOMETHING
        )
        clues = root.clues | ({Clue.CHANGED} if depends_on(reads, root.touches) else set())
        clues |= {Clue.TYPE_GUESSED} if value_type.kind is Kind.UNKNOWN else set()
        depth = len(steps) - 1 + bool(_ARGUMENTS.search(path))
        return Target(root.actual + path, value_type, clues=clues, depth=depth)

    def _holds(self, steps: list[Node]) -> bool:
        """Whether a path compiles and finds what it looks for.

        Past a class that cannot be read, the other test is the proof, as long as only getters follow.
        """
        for step in steps[:-1]:
            held = type_of(self._scope, step)
            if held.known and not held.dims and not self._scope.classes.complete(held):
                rest = steps[steps.index(step) + 1 :]
                getters = all(each.type == "method_invocation" and not arguments(each) for each in rest)
                if getters and resolve(self._scope, rest[0]) is None:
                    return self._holds(steps[: -len(rest)])
        return compiles(self._scope, steps[-1]) and all(map(self._exists, steps[1:]))

    def _exists(self, step: Node) -> bool:
        """Whether a step that takes an element out of something is known to find one."""
        holder, name = receiver(step), field_text(step, "name")
        length = self._history.lengths.get(text_of(holder), 0)
        kind = self._scope.classes.value_type(type_of(self._scope, holder)).kind
        if name in _FIRST_ITEM or (name == "get" and kind is Kind.OPTIONAL):
            return length > 0
        index = index_of(step)
        if step.type == "array_access" or (name == "get" and kind is Kind.LIST):
            return index is not None and 0 <= index < length
        indexed = index is not None and arguments(step) and kind is not Kind.MAP
        return not indexed or name not in ("get", "charAt", "substring") or 0 <= (index or 0) < length

    def _marked(self, target: Target) -> Target:
        for parsed in self._history.standing:
            open_ = parsed.relation is Relation.NOT_NULL and target.type.kind in SCALARS
            subject = examined(parsed)
            twins = (subject.replace(".size()", twin) for twin in (".size()", ".isEmpty()", ".isPresent()"))
            # Without a literal it could only be found not to be null, which reading from it has shown.
            opaque = target.type.kind is Kind.OBJECT or Clue.GENERIC in target.clues
            entered = opaque and parsed.actual.startswith((f"{target.actual}.", f"{target.actual}["))
            if not open_ and (parsed.actual == target.actual or target.actual in twins or entered):
                return replace(target, clues=target.clues | {Clue.ASSERTED})
        return target
