"""Rebuild and measure the models that ship with the package."""
