"""Adapters for LangChain, LlamaIndex and Haystack, which each need the extra of their name, and for Arrow's batches."""
