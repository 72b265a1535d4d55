"""The models that ship with the package. torch is imported only when one must be put together."""

from .cache import READY_MODELS, ready_model, resolve_model

__all__ = ["READY_MODELS", "ready_model", "resolve_model"]
