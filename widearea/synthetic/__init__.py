"""Drawn footage with exact ground truth, for the demo and for tests."""

from widearea.synthetic.scene import Scene

__all__ = ["Scene"]
