"""Writes an observed value as Java source."""

from assertls_engine.checks import Check
from assertls_engine.language import Scene
from assertls_engine.observe.run import Value
from assertls_engine.targets import Target


def pin(scene: Scene, target: Target, value: Value) -> Check | None:
    return None
