"""Embeddings that need no model: texts are alike if they share words."""

import zlib

from langchain_core.embeddings import Embeddings


def bag_of_words(text):
    buckets = {zlib.crc32(word.strip(".").lower().encode()) % 512 for word in text.split()}
    return [float(index in buckets) for index in range(512)]


class WordEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return list(map(bag_of_words, texts))

    def embed_query(self, text):
        return bag_of_words(text)
