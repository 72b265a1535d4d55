"""How well `find` finds."""
