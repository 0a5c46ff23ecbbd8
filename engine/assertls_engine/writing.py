"""Turns the suggestions chosen for several sites of one document into edits."""

from collections.abc import Sequence

from assertls_engine.document import Document
from assertls_engine.language import Scene
from assertls_engine.sites import Site
from assertls_engine.suggestion import Suggestion
from assertls_engine.text import Edit


def edits_for(
    document: Document, scene: Scene, chosen: Sequence[tuple[Site, Sequence[Suggestion]]]
) -> tuple[Edit, ...]:
    """Each import is added once. Any `scene` of the document can place them."""
    imports = {line for _, suggestions in chosen for each in suggestions for line in each.assertion.imports}
    edits = (
        site.edit(document, [each.assertion.text for each in suggestions]) for site, suggestions in chosen
    )
    return (*(scene.import_edits(sorted(imports)) if imports else ()), *edits)
