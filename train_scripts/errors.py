"""The error that ends a run with a message and no traceback."""


class TrainingError(RuntimeError):
    """A run cannot start or go on."""


class ExportError(ValueError):
    """A model has no ONNX form that answers as it does."""
