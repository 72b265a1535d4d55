"""The base of both processors: documents in, tensors out, stored as JSON beside the model."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from transformers import AutoTokenizer, BatchEncoding, PreTrainedConfig, PreTrainedTokenizerFast
from transformers.utils import cached_file

from rubricate_core.checks import check_choice
from rubricate_core.text.split_document import as_batch_item

from .batching import IGNORED_LABEL, pad_and_stack

_PROCESSOR_FILE = "processor_config.json"
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")

ProcessorT = TypeVar("ProcessorT", bound="DocumentProcessor")


@dataclass(kw_only=True, repr=False, eq=False)
class DocumentProcessor:
    """A stock tokenizer, where the model needs one, plus the fields that a subclass declares.

    Args:
        whole_words: A word goes on through its combining marks. In format version 1 it did not.
        seen_documents: A short hash of each document that the model was trained on, so that a score can own up.
    """

    tokenizer: Any = None
    whole_words: bool = True
    seen_documents: list[str] = field(default_factory=list)

    padding_values: ClassVar[Mapping[str, int]]
    # The fields that hold further tokenizers. Each is saved as one file, named after its field.
    extra_tokenizers: ClassVar[tuple[str, ...]] = ()

    def encode(self, document: Any) -> dict[str, Any]:
        """One document's model inputs, as lists."""
        raise NotImplementedError

    def encode_many(self, documents: Sequence[Any]) -> list[dict[str, Any]]:
        """As `encode`, for documents that are split and not blank. It may give arrays in place of lists."""
        return [self.encode(document) for document in documents]

    def collate(self, examples: Sequence[Mapping[str, Any]]) -> BatchEncoding:
        """Pad encoded documents into a batch. This is the `data_collator` for `transformers.Trainer`."""
        names = [name for name in self.padding_values if name in examples[0]]
        return BatchEncoding(
            {name: pad_and_stack([example[name] for example in examples], self.padding_values[name]) for name in names}
        )

    def __call__(
        self, documents: Any, return_tensors: str | None = "pt", *, padding: Any = True, truncation: Any = False
    ) -> BatchEncoding:
        """A batch for `model(**batch)`, from one document or a list of them.

        `padding` and `truncation` change nothing: a batch is always padded, and a document is always read whole.
        """
        kind = getattr(return_tensors, "value", return_tensors) or "pt"
        check_choice("return_tensors", kind, ("pt", "np"))
        documents = map(as_batch_item, documents) if isinstance(documents, list | tuple) else [documents]
        batch = self.collate([self.encode(document) for document in documents])
        return batch if kind == "pt" else BatchEncoding({name: values.numpy() for name, values in batch.items()})

    def settings(self) -> dict[str, Any]:
        """What the processor's file holds."""
        settings = {own.name: getattr(self, own.name) for own in fields(self)}
        return {**settings, **{name: settings[name] is not None for name in ("tokenizer", *self.extra_tokenizers)}}

    @classmethod
    def from_settings(cls: type[ProcessorT], settings: Mapping[str, Any], **tokenizers: Any) -> ProcessorT:
        absent = dict.fromkeys(("tokenizer", *cls.extra_tokenizers))
        return cls(**{"whole_words": False, **settings, **absent, **tokenizers})

    def save_pretrained(self, save_directory: str | os.PathLike[str]) -> None:
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _PROCESSOR_FILE).write_text(json.dumps(self.settings()) + "\n", encoding="utf-8")
        if self.tokenizer is not None:
            # A tokenizer remembers where it was loaded from, which may be a local path.
            for key in ("name_or_path", "vocab_file", "merges_file", "tokenizer_file"):
                self.tokenizer.init_kwargs.pop(key, None)
            self.tokenizer.save_pretrained(folder)
        for name in self.extra_tokenizers:
            if (extra := getattr(self, name)) is not None:
                extra.backend_tokenizer.save(str(folder / f"{name}.json"), pretty=False)

    @classmethod
    def from_pretrained(cls: type[ProcessorT], name_or_path: str | os.PathLike[str], **kwargs: Any) -> ProcessorT:
        options = _hub_options(kwargs)
        try:
            settings = json.loads(model_file(name_or_path, _PROCESSOR_FILE, options).read_text(encoding="utf-8"))
            tokenizers = {
                name: PreTrainedTokenizerFast(tokenizer_file=cached_file(name_or_path, f"{name}.json", **options))
                for name in cls.extra_tokenizers
                if settings.get(name)
            }
            tokenizer = _read_tokenizer(name_or_path, options) if settings["tokenizer"] else None
            return cls.from_settings(settings, tokenizer=tokenizer, **tokenizers)
        except Exception as error:  # tokenizers raises a bare Exception
            raise OSError(
                f"The model in {name_or_path} is damaged: cannot read {_PROCESSOR_FILE} or the tokenizer ({error})."
            ) from error

    @classmethod
    def register_for_auto_class(cls, auto_class: str = "AutoProcessor") -> None:
        """`AutoProcessor` calls this on remote code. The model's config already names the class."""


def check_label_ids(labels: Sequence[Any]) -> None:
    for label in labels:
        if not hasattr(label, "__index__") or (label < 0 and label != IGNORED_LABEL):
            raise ValueError(f"A label must be an id, as in `model.config.label2id`, or -100; got {label!r}.")


def model_file(name_or_path: str | os.PathLike[str], filename: str, options: Mapping[str, Any]) -> Path:
    if (path := cached_file(name_or_path, filename, **_hub_options(options))) is None:
        raise FileNotFoundError(f"there is no {filename}")
    return Path(path)


def _hub_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in _HUB_OPTIONS if options.get(key) is not None}


def _read_tokenizer(name_or_path: str | os.PathLike[str], options: dict[str, Any]) -> Any:
    # Without these files transformers would quietly build a tokenizer that knows no words.
    for filename in ("tokenizer.json", "tokenizer_config.json"):
        model_file(name_or_path, filename, options)
    # Given a config, AutoTokenizer does not read ours, and so never asks to run the folder's code.
    return AutoTokenizer.from_pretrained(name_or_path, config=PreTrainedConfig(), trust_remote_code=False, **options)
