"""What several commands need."""

import argparse
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

MODEL_HELP = "a ready model's name, a folder or a Hub id"

_SUFFIX_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".vtt": "chapters-vtt",
    ".ffmetadata": "chapters-ffmpeg",
}
# Text under such a name would only mislead.
_UNWRITTEN_SUFFIXES = (".xls", ".tsv", ".gz", ".pdf", ".docx", ".ris", ".xml", ".ods")


def whole_number(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"expected a whole number of at least {minimum}; got {text!r}")
        return int(text)

    return parse


def text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}; some are utf-8, cp1250 and shift_jis") from None
    return name


def format_of(output: str | None) -> str | None:
    """The format that an output file's name asks for."""
    suffix = PurePath(output or "").suffix.lower()
    if suffix in _UNWRITTEN_SUFFIXES:
        raise ValueError(
            f"Cannot write a {suffix} file. End the name in {', '.join(_SUFFIX_FORMATS)} or .txt, or pass --format."
        )
    return _SUFFIX_FORMATS.get(suffix)


def add_output_flags(parser: Any) -> None:
    parser.add_argument("--output", "-o", metavar="PATH", help="by default standard output")
    parser.add_argument("--overwrite", action="store_true", help="replace PATH if it exists")


def add_llm_flags(parser: argparse.ArgumentParser, purpose: str) -> Any:
    group = parser.add_argument_group("language model", f"It {purpose}. Its key is read from RUBRICATE_LLM_KEY.")
    group.add_argument("--llm", metavar="MODEL", help="its name; without --llm-url, at Hugging Face's providers")
    group.add_argument(
        "--llm-url", metavar="URL", help="any OpenAI-compatible server, such as http://127.0.0.1:8000/v1"
    )
    return group


def llm_address(args: argparse.Namespace) -> dict[str, str]:
    """Empty unless one is given."""
    return {key: value for key, flag in (("model", "llm"), ("url", "llm_url")) if (value := getattr(args, flag, None))}
