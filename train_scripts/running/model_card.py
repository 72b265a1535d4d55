"""The README.md of a trained model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import DatasetInfo
from huggingface_hub import EvalResult, ModelCardData

from dataset_scripts.export import hub_license

from ..corpora.auxiliary_corpora import AuxiliaryCorpus
from .arguments import RunArguments

# Stands in for a local path, which must not be published.
LOCAL_FILES = "local files"

_SCORE_NAMES = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "calibration_error": "Expected calibration error",
    "perplexity": "Perplexity of the topic model",
    "pk": "Pk (one k for the corpus; lower is better)",
    "pk_without_line_breaks": "Pk, with line breaks turned into spaces",
    "window_diff": "WindowDiff (lower is better)",
    "f1": "Section topic F1",
    "map": "Section topic MAP",
    "sentence_accuracy": "Sentence accuracy",
    "heading_accuracy": "Sections named by their own heading",
    "heading_p_at_1": "Heading word P@1",
    "heading_map": "Heading word MAP",
}
_CALIBRATED = "calibrated on that corpus's validation split, and will be too sure of itself elsewhere"
_UNCALIBRATED = "the model's own probability, and is not calibrated"
_HUB_TASK = "text-classification"

_MODELS = {
    "Intent": {
        "summary": "An INTENT model (Pham and Le). It labels each sentence of a document with its rhetorical role.",
        "example": "Falls are common in care homes. We followed 90 residents for a year. Falls halved.",
        "limits": "It gives every sentence one of its labels, even in a text that has none of these roles.",
    },
    "Sector": {
        "summary": "A SECTOR model (Arnold et al., 2019). It splits a long text into sections and names their topics.",
        "example": "The first signs are fever and a cough.\nDoctors treat it with rest and fluids.",
        "limits": "It uses paragraph breaks, so it does worse on text that has lost them.",
    },
}


def model_card(
    config: Any,
    args: RunArguments,
    corpus: DatasetInfo,
    results: dict[str, Any],
    auxiliary: Sequence[AuxiliaryCorpus] = (),
) -> str:
    about = _MODELS[config.class_prefix]
    name = args.hub_model_id or Path(args.output_dir).resolve().name
    dataset, base_model = results["settings"]["dataset"], results["base_model"]
    auxiliary_names = results["settings"].get("auxiliary_datasets") or []
    split = "test" if "test" in results else "validation"
    scores = {key: round(results[split][key], 4) for key in _SCORE_NAMES if key in results[split]}
    metadata = ModelCardData(
        model_name=name.rpartition("/")[2],
        library_name="transformers",
        pipeline_tag=_HUB_TASK,
        tags=["rubricate", config.task],
        license=args.model_license or hub_license(corpus.license),
        base_model=None if base_model == LOCAL_FILES else base_model,
        datasets=[name for name in (dataset, *auxiliary_names) if name != LOCAL_FILES] or None,
        eval_results=[
            EvalResult(
                task_type=_HUB_TASK,
                task_name=config.task,
                dataset_type=dataset.replace(" ", "-"),
                dataset_name=dataset,
                dataset_split=split,
                metric_type=key,
                metric_name=_SCORE_NAMES[key],
                metric_value=value,
            )
            for key, value in scores.items()
        ],
    )
    documents = results["documents"]
    paragraphs = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {metadata.model_name}",
        about["summary"] + (f" Its labels: {', '.join(map(_literal, config.labels))}." if config.labels else ""),
        "## Use",
        "It needs only torch and transformers. The model is named by its Hub id or its folder.",
        "```python\nfrom transformers import pipeline\n\n"
        f"model = pipeline(model={name!r}, trust_remote_code=True)\n"
        f"for span in model({about['example']!r}):\n"
        '    print(span["label"], span["text"])\n```',
        "## Training",
        f"Trained with rubricate on {documents['train']:,} documents of {dataset} ({args.splits} splits), "
        + (f"from {base_model}, " if base_model else "")
        + f"with seed {args.seed}. Validation chose epoch {results['best_epoch']}. `results.json` has every setting.",
        _credit(corpus),
        *(
            f"It also learnt from {len(other.train.rows):,} documents of {name}. {_credit(other.info)}".strip()
            for name, other in zip(auxiliary_names, auxiliary, strict=True)
        ),
        f"## Scores\n\nOne run, on the {documents[split]:,} documents of the {split} split.",
        "\n".join(["| Measure | Score |", "|---|---|", *(f"| {_SCORE_NAMES[k]} | {v} |" for k, v in scores.items())]),
        "## Limits",
        f"- {about['limits']}\n"
        "- It was measured only on the corpus above. Expect less on other subjects, genres and languages.\n"
        f"- `score` is {_CALIBRATED if getattr(args, 'calibrate', False) else _UNCALIBRATED}.\n"
        "- The sentence splitter knows English and German.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _credit(corpus: DatasetInfo) -> str:
    return " ".join(filter(None, [corpus.description, corpus.citation, corpus.license and f"Terms: {corpus.license}"]))


def _literal(label: str) -> str:
    """A user's label as a code span, so that it is never read as Markdown or HTML."""
    fence = "`" * (label.count("`") + 1)
    return f"{fence} {' '.join(label.split())} {fence}"
