"""The error that users can cure themselves."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input or settings. The message is one line that names the file or key, and the cure."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Point from a mistyped word to the nearest valid one, or to all of them if none is near."""
    known = sorted(choices)
    nearest = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
