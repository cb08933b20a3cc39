"""The files and folder layouts of public data sets."""
