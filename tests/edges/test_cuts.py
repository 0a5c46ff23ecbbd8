"""A file that ends at any offset, as while it is being typed, keeps its sites."""

from dataclasses import replace
from pathlib import Path

import pytest

from assertls_engine.files import read_document
from assertls_engine.options import Options
from assertls_engine.workspace import Workspace

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("pattern", ["java/**/CartTest.java", "python/**/test_cart.py"])
def test_site_detection_survives_a_cut_at_every_offset(pattern):
    path = next(EXAMPLES.glob(pattern))
    whole, kinds = read_document(path, Workspace.syntax_of(None, path.name)), set()
    with Workspace(Options(model="none")) as workspace:
        project = workspace.project(whole)
        tests = project.tests(whole)
        for offset in range(len(whole.data) + 1):
            cut = replace(whole, data=whole.data[:offset])
            if scene := project.scene_at(cut, offset):
                assert scene.site.test.span.start <= scene.site.span.start <= scene.site.span.end <= offset
                kinds.add(scene.site.kind)
            complete = [(test.name, test.placeholders) for test in tests if test.span.end <= offset]
            found = [(test.name, test.placeholders) for test in project.tests(cut)]
            assert found[: len(complete)] == complete, cut.text()
    assert kinds >= {"whole", "value", "words", "call"}
