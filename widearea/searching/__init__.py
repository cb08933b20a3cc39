"""Finding a person among the tracks of finished runs."""
