"""Where a finished test could take more assertions: around its bare calls, and at its end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from tree_sitter import Node

from assertls_engine.document import Document, ancestors, descendants
from assertls_engine.language import Project, Scene
from assertls_engine.sites import Site, SiteKind, TestCase
from assertls_engine.text import Edit, Span, indent_at, line_at, newline_at

_CALLS = 60
# A handler may swallow an assertion's failure, or need the call's exception in order to compile.
_HANDLERS = frozenset({"catch_clause", "except_clause"})


@dataclass(frozen=True)
class Places:
    source: Document
    document: Document
    """What the scenes are about. For a test that has assertions, it has a placeholder at the test's end."""
    scenes: list[Scene]
    """In source order, so the end comes last."""
    end: Site
    """The end's site in `source`."""

    def original(self, site: Site) -> Site:
        return self.end if site == self.scenes[-1].site else replace(site, test=self.end.test)


def places_in(project: Project, document: Document, test: TestCase) -> Places | None:
    body = _body(document, test)
    if body is None or test.placeholders:
        return None
    end = project.scene_at(document, test.name_span.start)
    if end is not None and end.site.kind is SiteKind.MISSING:
        marked, site = document, end.site
    elif opened := _opened(project, document, test, body):
        marked, end, site = opened
    else:
        return None
    calls = [scene for scene in bare_calls(project, marked, test) if scene.site.span.end <= site.span.start]
    return Places(document, marked, [*calls, end], site)


def bare_calls(project: Project, document: Document, test: TestCase) -> list[Scene]:
    """In source order, the test's calls that assertions could wrap."""
    body = _body(document, test)
    found = (project.scene_at(document, node.start_byte) for node in (_statements(body) if body else ()))
    calls = {scene.site.span: scene for scene in found if scene and scene.site.kind is SiteKind.CALL}
    return list(calls.values())[-_CALLS:]


def _body(document: Document, test: TestCase) -> Node | None:
    name = document.tree.root_node.descendant_for_byte_range(test.name_span.start, test.name_span.end)
    return name.parent.child_by_field_name("body") if name and name.parent else None


def _opened(
    project: Project, document: Document, test: TestCase, body: Node
) -> tuple[Document, Scene, Site] | None:
    """The document with a placeholder after the test's last statement, that scene, and its site without."""
    statements = [node for node in body.named_children if not node.is_extra]
    if not statements:
        return None
    data, comment = document.data, document.syntax.comment
    at, line_end = statements[-1].end_byte, line_at(document.data, statements[-1].end_byte).end
    rest = document.text(Span(at, line_end)).strip()
    closed = bool(rest) and not rest.startswith(comment)
    at = at if closed else line_end
    newline, indent = newline_at(data, at), indent_at(data, statements[-1].start_byte)
    marked = document.edited(Edit(Span(at, at), f"{newline}{indent}{comment} assert?{newline * closed}"))
    scene = project.scene_at(marked, at + len(newline) + len(indent.encode()))
    if scene is None:
        return None
    site = Site(SiteKind.MISSING, test, Span(at, at), indent, before="\n")
    return marked, scene, site


def _statements(body: Node) -> Iterator[Node]:
    """Those that could give way to several. Both grammars have these names."""
    for node in descendants(body):
        if node.type == "expression_statement" and node.parent is not None and node.parent.type == "block":
            around = takewhile(lambda outer: outer != body, ancestors(node))
            if not any(part.type in _HANDLERS for outer in around for part in outer.named_children):
                yield node
