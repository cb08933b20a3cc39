"""Ranking a gallery by its likeness to a probe, and measuring how well that went."""
