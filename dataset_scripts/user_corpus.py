"""A user's own labels, from local files or the Hub. Local files are read anew every time."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import datasets
import pyarrow
import pyarrow.parquet
from datasets import Dataset, DatasetDict

from rubricate_core.reading.folders import files_in
from rubricate_core.reading.formats import DOCUMENT_SUFFIXES

from .corpus_formats.headed_documents import read_headed_documents
from .corpus_formats.json_abstracts import read_abstract_rows, read_json_abstracts
from .corpus_formats.labelled_lines import read_labelled_lines
from .corpus_formats.labelled_tables import read_delimited, read_workbook, sentence_header
from .corpus_formats.own_results import read_own_results, spans_key
from .corpus_formats.text_file import TextFile
from .corpus_formats.wikisection_json import read_article_row, read_wikisection_json
from .joined_labels import refuse_joined_labels
from .label_spelling import unify_label_spelling
from .schema import SPLITS, CorpusError, Kind, Row, corpus_features, labels_in

_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    "test": "test",
}
_DOCUMENTS = (*DOCUMENT_SUFFIXES, ".nxml", ".xml")
_DATA = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
_DATA_OPENING = re.compile(r'\s*(?:###.*\n\s*\S.*\t|\[?\s*\{\s*")')


def load_local_corpus(path: Path) -> DatasetDict:
    files = {path: "train"} if path.is_file() else _find_files(path)
    if all(_suffix(file) == ".parquet" for file in files):
        tables: dict[str, list[Dataset]] = {}
        for file, split in files.items():
            tables.setdefault(split, []).append(_read_parquet(file))
        return _from_tables({split: datasets.concatenate_datasets(parts) for split, parts in tables.items()}, str(path))
    return _from_records(read_local_rows(path, files), str(path))


def read_local_rows(path: Path, files: Mapping[Path, str] | None = None) -> dict[str, list[Row]]:
    """Each split's documents as they stand in the files: their labels are names, and may be blank."""
    splits: dict[str, list[Row]] = {}
    for file, split in (files or ({path: "train"} if path.is_file() else _find_files(path))).items():
        is_parquet = _suffix(file) == ".parquet"
        rows = table_records(_read_parquet(file), str(file), split) if is_parquet else _read_file(file, path)
        splits.setdefault(split, []).extend(rows)
    return splits


def load_hub_corpus(repo_id: str, cache_dir: str | Path | None) -> DatasetDict:
    try:
        loaded = datasets.load_dataset(repo_id, cache_dir=None if cache_dir is None else str(cache_dir))
    except Exception as error:  # the Hub client and `datasets` raise many unrelated types
        raise CorpusError(f"{repo_id} is no local path, and cannot be loaded from the Hub: {error}") from error
    tables = {_SPLIT_WORDS[name]: table for name, table in loaded.items() if name in _SPLIT_WORDS}
    if not tables:
        raise CorpusError(f"{repo_id} has no train, validation or test split; it has {list(loaded)}.")
    return _from_tables(tables, repo_id)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _find_files(folder: Path) -> dict[Path, str]:
    """A folder's corpus files, each with its split."""
    visible = sorted(map(Path, files_in(str(folder))))
    parquet, data = ([path for path in visible if _suffix(path) in own] for own in ((".parquet",), _DATA))
    data += [
        path for path in visible if _suffix(path) == ".txt" and _split_of(path.relative_to(folder)) and _is_data(path)
    ]
    documents = sorted(set(visible) - set(data))
    # Data files often have a README beside them, and documentation a stray JSON file.
    known = [path for path in documents if _suffix(path) in (*_DOCUMENTS, ".txt")]
    own = [path for path in known if path.stem.lower() not in ("readme", "license", "changelog")]
    files = parquet or (documents if known and (len(own) > len(data) or not data) else data)
    if not files:
        raise CorpusError(f"{folder} holds no JSON Lines, JSON, CSV, TSV, Excel or Parquet files, and no documents.")
    return {path: _split_of(path.relative_to(folder), by_name=files is not documents) or "train" for path in files}


def _split_of(relative: Path, by_name: bool = True) -> str | None:
    """The split that a file's top folder or name gives. An article may be called `test-results.md`."""
    words = [relative.parts[0].lower()] if len(relative.parts) > 1 else []
    if by_name:
        words += reversed(re.findall("[a-z]+", relative.name.lower()))
    return next((_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS), None)


def _is_data(path: Path) -> bool:
    """Labelled sentences or articles, as opposed to a document with its headings."""
    if _suffix(path) in (*_DATA, *_DOCUMENTS):
        return _suffix(path) in _DATA
    try:
        with TextFile.read(path).source() as source:
            return bool(_DATA_OPENING.match(source.head) or sentence_header(source.head))
    except CorpusError:
        return False


def _read_file(path: Path, root: Path) -> Iterable[Row]:
    if not _is_data(path):
        return read_headed_documents(
            path, path.name if path == root else path.relative_to(root).as_posix(), path == root
        )
    file = TextFile.read(path)
    if _suffix(path) == ".xlsx" and file.data:
        return read_workbook(file)
    opening = file.text.lstrip()[:3]
    if not opening:
        raise file.error(1, "the file is empty.")
    if opening == "###":
        return read_labelled_lines(file)
    if _suffix(path) in (".csv", ".tsv") or (opening[0] not in "[{" and _suffix(path) not in _DATA):
        return read_delimited(file)
    _, first = next(file.json_objects(), (1, {}))
    if spans_key(first):
        return read_own_results(file)
    return read_wikisection_json(file) if _is_article(first) else read_json_abstracts(file)


def _is_article(columns: Iterable[str]) -> bool:
    return bool({"annotations", "sections"} & set(columns))


def _read_parquet(path: Path) -> Dataset:
    try:
        return Dataset(pyarrow.parquet.read_table(path))
    except (OSError, pyarrow.ArrowException) as error:
        raise CorpusError(f"Cannot read {path} as Parquet: {error}") from error


def _from_tables(tables: Mapping[str, Dataset], origin: str) -> DatasetDict:
    if all(len(table) and _has_our_schema(table) for table in tables.values()):
        for split, table in tables.items():
            table_records(table, origin, split)  # for its checks
        if len({repr(table.features) for table in tables.values()}) == 1:
            return DatasetDict({split: tables[split] for split in SPLITS if split in tables})
    return _from_records({split: table_records(table, origin, split) for split, table in tables.items()}, origin)


def _has_our_schema(table: Dataset) -> bool:
    """An exported corpus keeps its label order and its extra columns."""
    kind: Kind = "articles" if _is_article(table.features) else "abstracts"
    expected = corpus_features(kind, _class_names(table.features.get("sections", table.features.get("labels"))))
    is_labelled = kind == "articles" or bool(_class_names(table.features.get("labels")))
    matches = all(table.features.get(name) == feature for name, feature in expected.items())
    if matches and kind == "articles" and not _class_names(table.features["sections"]):
        return all(section["label"] is None for sections in table["sections"] for section in sections)
    return matches and is_labelled


def _class_names(feature: object) -> list[str]:
    inner = getattr(feature, "feature", feature)
    return list(getattr(inner.get("label") if isinstance(inner, dict) else inner, "names", []))


def _with_label_names(feature: object, value: object) -> object:
    if isinstance(feature, datasets.ClassLabel) and isinstance(value, int):
        return feature.names[value] if value >= 0 else None
    if isinstance(value, list):
        return [_with_label_names(getattr(feature, "feature", None), item) for item in value]
    if isinstance(value, dict) and isinstance(feature, dict):
        return {name: _with_label_names(feature[name], item) for name, item in value.items()}
    return value


def table_records(table: Dataset, origin: str, split: str) -> list[Row]:
    rows = [
        (
            f"{origin}, {split} row {number}",
            f"{split}-{number}",
            {name: _with_label_names(table.features[name], value) for name, value in row.items()},
        )
        for number, row in enumerate(table.to_list(), start=1)
    ]
    return [read_article_row(*row) for row in rows] if _is_article(table.features) else read_abstract_rows(rows)


def check_not_swapped(records: list[Row], origin: str) -> None:
    """Labels are fewer and shorter than the sentences that they name."""
    labels, sentences = ({text for record in records for text in record[name]} for name in ("labels", "sentences"))
    if len(labels) > len(sentences) and max(map(len, labels)) > max(map(len, sentences)):
        raise CorpusError(
            f"{origin} seems to have its labels and sentences swapped: it has {len(labels)} labels, such as "
            f"{records[0]['labels'][0]!r}, and only {len(sentences)} different sentences."
        )


def _from_records(splits: Mapping[str, list[Row]], origin: str) -> DatasetDict:
    for split, records in splits.items():
        if not records:
            raise CorpusError(f"{origin} is empty: its {split} data has no documents.")
    everything = [record for records in splits.values() for record in records]
    if len({_is_article(record) for record in everything}) > 1:
        raise CorpusError(f"{origin} mixes labelled sentences with articles. Keep one kind in a folder.")
    if not _is_article(everything[0]):
        for blank in (label for record in everything for label in record["labels"] if not label):
            raise CorpusError(f"{blank.place}: the label is empty. Only `rubricate fit` takes such rows, as context.")
        check_not_swapped(everything, origin)
    unify_label_spelling(everything)
    refuse_joined_labels(everything)
    features = corpus_features("articles" if _is_article(everything[0]) else "abstracts", labels_in(everything))
    return DatasetDict(
        {
            split: Dataset.from_list(
                [features.encode_example({name: record[name] for name in features}) for record in splits[split]],
                features=features,
            )
            for split in SPLITS
            if split in splits
        }
    )
