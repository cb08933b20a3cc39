"""Appearance: crops of people become embeddings."""
