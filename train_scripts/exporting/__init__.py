"""Export networks for `rubricate_core.runtime`."""
