"""ELP: tubes become tracklets, tracks and people."""
