"""A LlamaIndex node parser: pip install "rubricate[llama-index]"."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from llama_index.core.bridge.pydantic import Field, PrivateAttr
from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits, default_id_func
from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
from llama_index.core.utils import get_tokenizer

from rubricate_core.task import SECTIONS_TASK

from ..language_model.questions import LanguageModel
from ..pipelines import DEFAULT_MODELS
from .chunks import (
    Globs,
    Paths,
    chosen_id,
    chunk_ids,
    chunk_metadata,
    moved_names,
    origin_of,
    readable_records,
    size_options,
    splitter,
    take_token,
)

_DEFAULT_SIZE = 1024
# Of our metadata, an embedding gets none, and a language model only what helps it to cite.
_FOR_LANGUAGE_MODELS = ("title", "path", "pages")


class SectionNodeParser(NodeParser):
    """Cuts where a section ends, and within a long one where the text hangs together least.

        SectionNodeParser(chunk_size=128).get_nodes_from_documents(documents)

    Further arguments are the pipeline's own, such as `max_chars` or `return_context`. `tokenizer` may be a function,
    as for `SentenceSplitter`, which a pickle keeps and `to_dict` does not. Neither keeps the Hub's `token`,
    or the key of an `llm`.
    """

    model: str = Field(default=DEFAULT_MODELS[SECTIONS_TASK], description="A ready model, a folder or a Hub id.")
    chunk_size: int | None = Field(default=None, gt=0, description="The most tokens of a node's text. By default 1024.")
    chunk_overlap: int = Field(default=0, ge=0, description="Repeat whole sentences of up to about so many tokens.")
    add_start_index: bool = Field(default=False, description="Put the offsets into the metadata, which is hashed.")
    options: dict[str, Any] = Field(default_factory=dict, description="The pipeline's own.")

    _tokenize: Callable[[str], Sequence[Any]] | None = PrivateAttr(default=None)
    _token: Any = PrivateAttr(default=None)
    _llm: Any = PrivateAttr(default=None)

    def __init__(self, **arguments: Any) -> None:
        arguments.pop("class_name", None)
        if isinstance(arguments.get("id_func"), dict):  # `to_dict` keeps only its name
            del arguments["id_func"]
        is_function = callable(arguments.get("tokenizer")) and not hasattr(arguments["tokenizer"], "encode")
        tokenize = arguments.pop("tokenizer") if is_function else None
        options = {name: arguments.pop(name) for name in list(arguments) if name not in type(self).model_fields}
        own = {name: value for name, value in arguments.items() if value is not None}
        token = take_token(options := {**own.get("options", {}), **options})
        llm = None if options.get("llm") is None else LanguageModel.of(options["llm"])
        super().__init__(**{**own, "options": options | ({"llm": llm.connection.address} if llm else {})})
        self._tokenize, self._token, self._llm = tokenize, token, llm
        self._pipeline()  # checks the arguments

    def __reduce__(self) -> tuple[Any, ...]:
        """LlamaIndex's own pickle would drop the tokenizer, and so change every chunk."""
        arguments = {name: getattr(self, name) for name in type(self).model_fields if name != "callback_manager"}
        return partial(type(self), **arguments, **({"tokenizer": self._tokenize} if self._tokenize else {})), ()

    @classmethod
    def class_name(cls) -> str:
        return "SectionNodeParser"

    def get_nodes_from_files(self, paths: Paths, *, include: Globs = None, exclude: Globs = None) -> list[BaseNode]:
        """Read files and folders with their headings and pages, and split them.

        Each node's `ref_doc_id` is its file's absolute path, so that an index can replace all of a file's nodes.
        """
        read = list(readable_records(paths, include, exclude))
        documents = [
            Document(id_=os.path.abspath(metadata["source"]), text=record.document.text, metadata=metadata)
            for record, metadata in read
        ]
        return [
            node
            for document, nodes in zip(documents, self._split(documents, [record for record, _ in read]), strict=True)
            for node in self._postprocess_parsed_nodes(nodes, {document.id_: document})
        ]

    def _pipeline(self) -> Any:
        """For the fields as they are now. The model itself is loaded once."""
        tokenize = self._tokenize or get_tokenizer()
        options = size_options(
            self.chunk_size, self.chunk_overlap, lambda text: len(tokenize(text)), _DEFAULT_SIZE, self.options
        )
        return splitter(self.model, **{"token": self._token, **options, "llm": self._llm})

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        return list(chain(*self._split(nodes, [node.get_content(MetadataMode.NONE) for node in nodes])))

    def _split(self, parents: Sequence[BaseNode], documents: list[Any]) -> list[list[BaseNode]]:
        nodes, results = list[list[BaseNode]](), self._pipeline()(documents)
        origins = (
            origin_of(one, parent.metadata, chosen_id(parent.id_))
            for one, parent in zip(documents, parents, strict=True)
        )
        for parent, sections, ids in zip(parents, results, chunk_ids(origins, results), strict=True):
            children = build_nodes_from_splits([section["text"] for section in sections], parent, id_func=self.id_func)
            for child, section, id_ in zip(children, sections, ids, strict=True):
                child.start_char_idx, child.end_char_idx = section["start"], section["end"]
                if self.id_func in (None, default_id_func):
                    child.id_ = id_
                if self.include_metadata:
                    child.metadata = chunk_metadata(section, parent.metadata, self.add_start_index)
                    _hide_our_metadata(child, parent, chunk_metadata(section, {}, self.add_start_index))
            nodes.append(list(children))
        return nodes

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """LlamaIndex would find each text's offsets by searching, and bring back the metadata that moved aside."""
        texts = [node for node in nodes if isinstance(node, TextNode)]
        kept = [(node.start_char_idx, node.end_char_idx, dict(node.metadata)) for node in texts]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, own in zip(texts, kept, strict=True):
            node.start_char_idx, node.end_char_idx, node.metadata = own
        return nodes


def _hide_our_metadata(node: BaseNode, parent: BaseNode, ours: dict[str, Any]) -> None:
    moved = moved_names(parent.metadata, ours)

    def hidden(before: list[str], shown: Sequence[str]) -> list[str]:
        names = [
            *before,
            *(moved[name] for name in before if name in moved),
            *(name for name in ours if name not in shown),
        ]
        return list(dict.fromkeys(names))

    node.excluded_embed_metadata_keys = hidden(node.excluded_embed_metadata_keys, ())
    node.excluded_llm_metadata_keys = hidden(node.excluded_llm_metadata_keys, _FOR_LANGUAGE_MODELS)
