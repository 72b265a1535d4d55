"""The models that ship with the package. torch is imported only when one must be put together."""

from .cache import ready_model, resolve_model
from .manifests import READY_MODELS

__all__ = ["READY_MODELS", "ready_model", "resolve_model"]
