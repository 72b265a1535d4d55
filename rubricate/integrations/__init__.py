"""Sections as the chunks of LangChain, LlamaIndex and Haystack. Each module needs the extra of its name."""
