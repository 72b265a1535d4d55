"""The error that ends a run with a message and no traceback."""


class TrainingError(RuntimeError):
    """A run cannot start or go on."""
