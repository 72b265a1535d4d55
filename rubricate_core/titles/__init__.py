"""A title for each section."""
