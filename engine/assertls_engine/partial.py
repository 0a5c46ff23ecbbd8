"""Whether an assertion checks less than the user asked for."""

import re

from assertls_engine.checks import Assertion
from assertls_engine.language import Scene
from assertls_engine.sites import SiteKind


def is_partial(scene: Scene, assertion: Assertion) -> bool:
    """Where the user named an expression, a check of its size, its type or one of its parts is."""
    named = scene.targets[0].actual if scene.site.kind is SiteKind.VALUE and scene.targets else None
    check = assertion.check
    if named is None or check is None or assertion.expected is None:
        return False
    if check.target.actual == named:
        return check.relation.weak
    # These keep all of the content, and give up only the order or the class.
    whole = re.fullmatch(rf"(?:sorted|list|dict)\({re.escape(named)}\)", check.target.actual)
    return check.relation.weak or not whole
