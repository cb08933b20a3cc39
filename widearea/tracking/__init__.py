"""Detections become tubes."""
