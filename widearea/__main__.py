from widearea.cli import script

script()
