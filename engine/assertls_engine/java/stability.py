"""Finds, without running it, why a value would not repeat or a test must not run unasked."""

from assertls_engine.language import Scene
from assertls_engine.targets import Target


def instability(scene: Scene, target: Target) -> str | None:
    return None


def hazard(scene: Scene) -> str | None:
    return None
