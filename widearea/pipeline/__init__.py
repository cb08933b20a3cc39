"""The verbs that observe footage and link it."""
