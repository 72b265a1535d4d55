"""What SECTOR is compared with. Each gives sections in the pipeline's form, for the same scoring code."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from nltk.tokenize import TextTilingTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.linear_model import SGDClassifier

from modeling_sector import SectorProcessor
from rubricate_core.sections.segmentation import label_change_boundaries, paragraph_boundaries, section_means
from rubricate_core.task import rank_labels
from rubricate_core.text.split_document import SplitDocument
from train_scripts.articles import Article
from train_scripts.build_sector import choose_heading_words
from train_scripts.corpora.splits import Split
from train_scripts.scoring.sector import Section, score_sections

from .store import Scores

Segmenter = Callable[[SplitDocument], list[int]]


def _sections(document: SplitDocument, boundaries: Sequence[int]) -> list[Section]:
    spans = document.spans
    return [{"start": spans[a].start, "end": spans[b - 1].end} for a, b in pairwise([0, *boundaries, len(spans)])]


def no_boundaries(document: SplitDocument) -> list[int]:
    return []


def every_paragraph(document: SplitDocument) -> list[int]:
    return [index for index, span in enumerate(document.spans) if index and span.opens_paragraph]


def text_tiling(document: SplitDocument) -> list[int]:
    """nltk's defaults. It cuts only at blank lines, and a text too short for it stays whole."""
    firsts = [0, *every_paragraph(document)]
    paragraphs = [
        " ".join(document.text[part["start"] : part["end"]].split()) for part in _sections(document, firsts[1:])
    ]
    try:
        tiles = TextTilingTokenizer(stopwords=ENGLISH_STOP_WORDS).tokenize("\n\n".join(paragraphs))
    except ValueError:
        return []
    passed = accumulate(len(tile.strip().split("\n\n")) for tile in tiles if tile.strip())
    return [firsts[count] for count in passed if count < len(firsts)]


def score_segmenter(split: Split, segmenter: Segmenter) -> Scores:
    documents = (Article.of(row).document for row in split.rows)
    return score_sections(split, [_sections(document, segmenter(document)) for document in documents])


def score_frequent_headings(splits: Mapping[str, Split]) -> Scores:
    """The heading words in order of their training frequency, for every reference section."""
    words = choose_heading_words(splits["train"].rows)
    processor = SectorProcessor(sentence_encoder="bloom", heading_words=words)
    ids = [
        id_
        for row in splits["train"].rows
        for part in row["sections"]
        for id_ in processor.heading_ids(part["heading"])
    ]
    ranking = [words[index] for index in np.argsort(-np.bincount(ids, minlength=len(words)), kind="stable")]
    predicted = [[{**part, "headings": ranking} for part in row["sections"]] for row in splits["test"].rows]
    scores = score_sections(splits["test"], predicted, processor=processor)
    return {name: value for name, value in scores.items() if "heading" in name}


def score_sentence_classifier(splits: Mapping[str, Split]) -> Scores:
    """Logistic regression on each sentence's TF-IDF alone, cut into sections by `nl` and by `max`."""
    articles = {name: [Article.of(row) for row in split.rows] for name, split in splits.items()}
    sentences, targets = (
        {name: [item for article in own for item in column(article)] for name, own in articles.items()}
        for column in (lambda article: article.document.sentences, lambda article: article.per_sentence("label"))
    )
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(sentences["train"])
    train, validation = ((vectorizer.transform(sentences[name]), targets[name]) for name in ("train", "validation"))
    models = [SGDClassifier("log_loss", alpha=alpha, random_state=0).fit(*train) for alpha in (1e-6, 3e-6, 1e-5)]
    model = max(models, key=lambda model: model.score(*validation))
    labels = [splits["train"].labels[index] for index in model.classes_]

    predicted: dict[str, list[Any]] = {"nl": [], "max": []}
    for document in (article.document for article in articles["test"]):
        probabilities = model.predict_proba(vectorizer.transform(document.sentences))
        for method, boundaries in (
            ("nl", paragraph_boundaries([span.opens_paragraph for span in document.spans], probabilities)),
            ("max", label_change_boundaries(probabilities)),
        ):
            rankings = rank_labels(section_means(probabilities, boundaries), labels, "all")
            parts = zip(_sections(document, boundaries), rankings, strict=True)
            predicted[method].append([part | ranking for part, ranking in parts])
    names = {label: label for label in labels}
    return {method: score_sections(splits["test"], own, topic_names=names) for method, own in predicted.items()}
