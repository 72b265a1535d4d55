"""The README.md of a trained model."""

import hashlib
import re
from pathlib import Path
from typing import Any

from datasets import DatasetInfo
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from dataset_scripts import BUILDERS
from dataset_scripts.export import hub_license
from rubricate_core.ready.manifests import READY_MODELS, read_manifest

from ..corpora.seen_documents import leak_warning
from .arguments import RunArguments

# Stands in for a local path, which must not be published.
LOCAL_FILES = "local files"

_SCORE_NAMES = {
    "micro_f1": "Micro-F1",
    "strict_micro_f1": "Micro-F1, accepting one label a sentence",
    "macro_f1": "Macro-F1",
    "calibration_error": "Expected calibration error",
    "perplexity_sampled": "Perplexity of the topic model, in its authors' form",
    "perplexity": "Perplexity, with the mean theta and the best labels",
    "pk": "Pk (one k for the corpus; lower is better)",
    "pk_without_line_breaks": "Pk, with line breaks turned into spaces",
    "window_diff": "WindowDiff (lower is better)",
    "f1": "Section topic F1",
    "map": "Section topic MAP",
    "sentence_accuracy": "Sentence accuracy",
    "heading_accuracy": "Sections named by their own heading",
    "heading_p_at_1_all_pairs": "Heading word P@1, in its authors' form",
    "heading_map_all_pairs": "Heading word MAP, in its authors' form",
    "heading_p_at_1": "Heading word P@1, for headings with a known word",
    "heading_map": "Heading word MAP, for headings with a known word",
}
_EXAMPLES = {
    "Intent": "Falls are common in care homes. We followed 90 residents for a year. Falls halved.",
    "Sector": "The first signs are fever and a cough.\nDoctors treat it with rest and fluids.",
}
_HUB_DATASETS = {"csabstruct": "allenai/csabstruct"}
_TEMPLATE = Path(__file__).with_name("model_card.md")


def describe_corpus(name: str | None, info: DatasetInfo, documents: int) -> dict[str, Any]:
    """What results.json keeps of a corpus, so that the card can be written again from that file alone."""
    credit = " ".join(filter(None, [info.description, info.citation]))
    return {"name": name, "documents": documents, "credit": credit, "terms": info.license}


def model_card(config: Any, args: RunArguments, results: dict[str, Any], repo_id: str) -> str:
    split = "test" if "test" in results else "validation"
    scores, documents = results[split], results["documents"][split]
    shown = {key: round(scores[key], 4) for key in _SCORE_NAMES if key in scores}
    dataset = results["settings"]["dataset"]
    metadata = ModelCardData(
        library_name="transformers",
        tags=["rubricate", config.task],
        **_metadata(config, args, results, repo_id, _license(results["corpora"])),
        eval_results=[
            EvalResult(
                task_type=config.task,
                dataset_type=_HUB_DATASETS.get(dataset, dataset.replace(" ", "-")),
                dataset_name=dataset,
                dataset_split=split,
                metric_type=key,
                metric_name=_SCORE_NAMES[key],
                metric_value=value,
            )
            for key, value in shown.items()
        ],
    )
    card = ModelCard.from_template(
        metadata,
        template_str=_TEMPLATE.read_text(encoding="utf-8"),
        name=metadata.model_name,
        kind=config.class_prefix,
        repo_id=repr(repo_id),
        example=repr(_EXAMPLES[config.class_prefix]),
        labels=list(map(_literal, config.labels)),
        results=results,
        split=split,
        leak=scores["seen_documents"] and leak_warning(scores["seen_documents"], documents, split),
        scores={_SCORE_NAMES[key]: value for key, value in shown.items()},
        per_label={_literal(label).replace("|", "\\|"): own for label, own in scores.get("per_label", {}).items()},
        settings={name: _literal(str(value)) for name, value in results["settings"].items() if value is not None},
    )
    return f"{card}\n"


def corrected_card(written: str, config: Any, args: RunArguments, results: dict[str, Any], repo_id: str) -> str:
    """The card for today's flags. One that was edited, or is from an earlier release, keeps its text."""
    if not written or (card_hash(written) == results.get("card_hash")):
        return model_card(config, args, results, repo_id)
    card = ModelCard(written)
    own = {"license": card.data.get("license"), "license_name": card.data.get("license_name")}
    for name, value in _metadata(config, args, results, repo_id, own).items():
        card.data[name] = value
    return re.sub(r"(?<=pipeline\(model=)'[^']*'", lambda _: repr(repo_id), str(card))


def card_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _license(corpora: list[dict[str, Any]]) -> dict[str, Any]:
    """A model is bound by the terms of all that it learnt from. Where those differ, the card lists them."""
    first, *others = (hub_license(corpus["terms"]) for corpus in corpora)
    return first if all(other == first for other in others) else {"license": "other"}


def _metadata(
    config: Any, args: RunArguments, results: dict[str, Any], repo_id: str, terms: dict[str, Any]
) -> dict[str, Any]:
    if args.model_license or args.model_license_name:
        terms = {"license": args.model_license or "other", "license_name": args.model_license_name}
    is_other, settings = terms["license"] == "other", results["settings"]
    names = [settings["dataset"], *(settings.get("auxiliary_datasets") or ())]
    hub_ids = [_HUB_DATASETS.get(name) if name in BUILDERS else name for name in names if name != LOCAL_FILES]
    base_model = results["base_model"]
    if base_model in READY_MODELS:
        base_model = read_manifest(base_model)["hub_model"]
    return {
        "model_name": repo_id.rpartition("/")[2],
        # None of the Hub's own tags has a pipeline that can run these models.
        "pipeline_tag": config.task,
        "license": terms["license"],
        "license_name": (terms.get("license_name") or "terms-of-the-data") if is_other else None,
        "base_model": None if base_model == LOCAL_FILES else base_model,
        "datasets": list(filter(None, hub_ids)) or None,
    }


def _literal(label: str) -> str:
    """A user's text as a code span, so that it is never read as Markdown or HTML."""
    fence = "`" * (label.count("`") + 1)
    return f"{fence} {' '.join(label.split())} {fence}"
