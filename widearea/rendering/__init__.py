"""Videos of a run: its cameras side by side, or one person's journey."""
