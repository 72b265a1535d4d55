"""How well chunks serve search."""
