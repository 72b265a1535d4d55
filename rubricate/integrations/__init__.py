"""Adapters for LangChain, LlamaIndex and Haystack, which each need the extra of their name, and for Arrow's batches."""

from importlib import import_module
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name not in ("arrow", "haystack", "langchain", "llama_index"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
