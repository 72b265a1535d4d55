"""What a language model is sent: python -m benchmarks.language_model --data_dir DIR --url http://127.0.0.1:8000/v1"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from transformers import AutoTokenizer

import rubricate
from rubricate.language_model.connection import Connection
from rubricate.language_model.questions import LanguageModel
from rubricate_core.finding.example_files import read_examples

from .finding.cells import COMMON_KINDS
from .page import NOT_RUN, table, write_blocks
from .ready.boundaries import as_input
from .store import Scores, Store, argument_parser, store_of

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_JOBS = {
    "titles": "Titles for {minutes:.0f} minutes of speech",
    "summaries": "The same, with summaries",
    "names": "Twelve names in a contract",
    "contracts": "The same, with `--model contracts`",
}


def measure(store: Store, url: str, model: str) -> Scores:
    """The validation video that is nearest to an hour, and the validation contract of median length."""
    assert store.data_dir is not None
    video = min(store.splits("videos")["validation"].rows, key=lambda row: abs(row["seconds"][-1] - 3600))
    texts = sorted(
        (one.document.text for one in read_examples(store.data_dir / "contracts/validation.jsonl.gz").documents),
        key=len,
    )
    speech, contract, tokenizer = as_input(video), texts[len(texts) // 2], AutoTokenizer.from_pretrained(model)
    jobs: dict[str, tuple[str, Callable[..., Any]]] = {
        "titles": (video["text"], partial(rubricate.sections, speech, as_chapters=True)),
        "summaries": (video["text"], partial(rubricate.sections, speech, as_chapters=True, summaries=True)),
        "names": (contract, partial(rubricate.find, contract, COMMON_KINDS)),
        "contracts": (contract, partial(rubricate.find, contract, COMMON_KINDS, model="contracts")),
    }
    scores: Scores = {"minutes": video["seconds"][-1] / 60, "model": model}
    for name, (text, job) in jobs.items():
        job(llm=LanguageModel(connection := Connection({"model": model, "url": url})))
        scores[name] = {**connection.counts, "whole": len(tokenizer.encode(text, verbose=False))}
    return scores


def main(argv: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__, page="language-models.md")
    parser.add_argument("--url", default="http://127.0.0.1:8000/v1", help="a server that you have started")
    parser.add_argument("--model", default=_MODEL, help="its Hub id, whose tokenizer counts the whole text")
    store = store_of(args := parser.parse_args(argv))
    store.measure("language-model", "videos", partial(measure, store, args.url, args.model))
    columns = {
        "requests": "Requests",
        "prompt_tokens": "Tokens sent",
        "whole": "Tokens of the whole text",
    }
    scores = store.get("language-model")
    rows = (
        [
            [title.format(**scores), *(f"{scores[name].get(key, 0):,}" for key in columns)]
            for name, title in _JOBS.items()
        ]
        if scores
        else []
    )
    write_blocks(store.page, {"tokens": table(["Job", *columns.values()], rows) if rows else NOT_RUN})


if __name__ == "__main__":
    main()
