"""Documents of many genres and languages, with their authors' own sections, in WikiSection's format."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import List, Value

from .builder import CorpusBuilder
from .corpus_formats.text_file import TextFile
from .corpus_formats.wikisection_json import read_wikisection_json
from .schema import SPLITS, Row


class _Genre(CorpusBuilder):
    kind = "articles"
    split_files = {split: f"{split}.json" for split in SPLITS}

    def extra_features(self) -> dict[str, Any]:
        return {"language": Value("string")}

    def read(self, path: Path) -> Iterable[Row]:
        return read_wikisection_json(TextFile.read(path), extra_keys=tuple(self.extra_features()))


class Papers(_Genre):
    corpus_name = "papers"
    description = (
        "Unpublished: research papers, whose top-level headings are mapped to six labels by model-written rules."
    )
    citation = "Papers from jayded/evidence-inference, PLOS/allofplos and elsevierlabs/OA-STM-Corpus."
    terms = "CC BY or public domain."
    labels = ("introduction", "methods", "results", "discussion", "conclusions", "other")


class Manuals(_Genre):
    corpus_name = "manuals"
    description = "Unpublished: technical and office manuals in about twenty languages."
    citation = "Kubernetes' documentation, the Hugging Face course, Python's PEPs and the 18F handbook."
    terms = "CC BY 4.0, Apache-2.0, CC0 or public domain."


class Textbooks(_Genre):
    corpus_name = "textbooks"
    description = "Unpublished: chapters of five textbooks, in English and Polish."
    citation = "OpenStax."
    terms = "CC BY 4.0"


class Legal(_Genre):
    corpus_name = "legal"
    description = "Unpublished: terms, policies and laws in 16 languages."
    citation = "mozilla/legal-docs, github/site-policy, and Swiss federal law from legalize-dev/legalize-ch."
    terms = "CC BY-SA 3.0, CC0 or public domain."


class Meetings(_Genre):
    corpus_name = "meetings"
    description = "QMSum's meetings with its annotators' topics, a line a turn, in an unpublished split."
    citation = "Yale-LILY/QMSum, from the AMI and ICSI corpora and the parliaments of Wales and Canada."
    terms = "MIT"


class WikiJapanese(_Genre):
    corpus_name = "wiki_japanese"
    description = "Unpublished: the Japanese side of the Kyoto Wikipedia corpus."
    citation = "Japanese Wikipedia's authors; pages from venali/BilingualCorpus."
    terms = "CC BY-SA 3.0"


class Talks(_Genre):
    corpus_name = "talks"
    description = "Unpublished: transcripts of talks and podcasts, for testing only."
    citation = "bitcointranscripts/bitcointranscripts."
    terms = "MIT"
    split_files = {"test": "test.json"}


class Guides(_Genre):
    corpus_name = "guides"
    description = "Unpublished: eight guides and their translations, in 13 languages, for testing only."
    citation = "github/opensource.guide."
    terms = "CC BY 4.0"
    split_files = {"test": "test.json"}


class Podcasts(_Genre):
    corpus_name = "podcasts"
    description = "Unpublished: transcripts with their makers' chapters, a line a turn."
    citation = "devtools-fm/devtools.fm, bitcoinops/bitcoinops.github.io and AugmendTech/treeseg."
    terms = "MIT or Apache-2.0."


class Interviews(_Genre):
    corpus_name = "interviews"
    description = "Unpublished: transcripts of interviews with their maker's headings, for testing only."
    citation = "axrp/axrp.github.io."
    terms = "None stated."
    split_files = {"test": "test.json"}


class OpenPapers(_Genre):
    corpus_name = "open_papers"
    description = (
        "Unpublished: papers from arXiv and F1000Research, labelled from their headings by model-written rules."
    )
    citation = "The sample of IllDepence/unarXive, and UKPLab/f1000rd."
    terms = "CC BY-SA 4.0"
    labels = Papers.labels


class ComputingPapers(_Genre):
    corpus_name = "computing_papers"
    description = (
        "Unpublished: ACL papers, labelled from their headings by model-written rules. It is not for training."
    )
    citation = "WING-NUS/scisumm-corpus."
    terms = "CC BY 4.0 for the corpus, and not for each paper."
    labels = Papers.labels
    split_files = {split: f"{split}.json" for split in ("validation", "test")}


class ClinicalNotes(_Genre):
    corpus_name = "clinical_notes"
    description = "Unpublished: notes of acted visits, whose headings are mapped to 13 labels by model-written rules."
    citation = "wyim/aci-bench."
    terms = "CC BY 4.0"


class Videos(_Genre):
    corpus_name = "videos"
    description = "Unpublished: machine captions with their publishers' chapters. It is not for training."
    citation = "rahim-hashim/video_transcripts."
    terms = "None stated."
    split_files = ComputingPapers.split_files

    def extra_features(self) -> dict[str, Any]:
        """A line is a caption, and `seconds` has each one's start."""
        return {**super().extra_features(), "seconds": List(Value("float64"))}


class Shows(_Genre):
    corpus_name = "shows"
    description = "Unpublished: podcasts cut at their chapters' times, a line a turn. The headings are numbers."
    citation = "thechangelog/transcripts and willtheorangeguy/Changelog-Transcripts."
    terms = "CC BY-SA 4.0"


class Calls(_Genre):
    corpus_name = "calls"
    description = "Unpublished: developers' meetings under their agendas' headings."
    citation = "ethereum/pm."
    terms = "CC BY-SA 3.0"


class HealthPages(_Genre):
    corpus_name = "health_pages"
    description = "Unpublished: pages of the US National Institutes of Health, headed by the kind of question."
    citation = "abachaa/MedQuAD."
    terms = "CC BY 4.0"


class Statutes(_Genre):
    corpus_name = "statutes"
    description = "Unpublished: Irish acts, with their sections' titles."
    citation = "legalize-dev/legalize-ie."
    terms = "CC BY 4.0"


class Guidance(_Genre):
    corpus_name = "guidance"
    description = "Unpublished: guidance and proposals."
    citation = "OWASP's cheat sheets, the UK's service design manual, GOV.UK and Rust's RFCs."
    terms = "CC BY-SA 4.0, OGL, MIT or Apache-2.0."


class Narrative(_Genre):
    corpus_name = "narrative"
    description = "Unpublished: the Berean Standard Bible with its editors' titles, twelve passages to a document."
    citation = "usfm-bible/examples.bsb."
    terms = "Public domain."


GENRES = (
    *(Papers, OpenPapers, ComputingPapers, Manuals, Textbooks, Legal, Guides, WikiJapanese, ClinicalNotes),
    *(HealthPages, Statutes, Guidance, Narrative, Meetings, Podcasts, Talks, Interviews, Videos, Shows, Calls),
)
