"""Footage: files become numbered, timed pictures."""
