"""How well a passage fits a user's label: evidence from its name, and from examples."""
