"""Made-up lines of the kinds that follow an abstract in an export, and have no role in it."""

import random
import re

from modeling_common import split_sentences

_OPENING = re.compile(
    r"\W*(?:key ?words?\b|(?:clinical )?(?:trials? |study )?regist(?:ration|ry|ered)\b|clinicaltrials\.gov|funding\b"
    r"|electronic supplementary material|(?:this|the) (?:clinical )?(?:trial|study|protocol) (?:is|was|has been) "
    r"(?:\w+ly )?(?:registered|funded)\b|current controlled trials|isrctn ?\d|nct\d)",
    re.IGNORECASE,
)

_HOLDERS = (
    *("Elsevier Ltd", "Elsevier B.V", "Elsevier Inc", "John Wiley & Sons, Ltd", "Wiley Periodicals, Inc", "IEEE"),
    *("Springer Nature Switzerland AG", "Springer Science+Business Media, LLC", "The Author(s)", "The Authors", "ACM"),
    *("Informa UK Limited, trading as Taylor & Francis Group", "American Chemical Society", "SAGE Publications"),
    *("Oxford University Press", "the European Society of Cardiology", "S. Karger AG, Basel", "Okafor et al"),
    *("BMJ Publishing Group Ltd", "Emerald Publishing Limited", "Lippincott Williams & Wilkins", "Lindqvist and Rao"),
)
_FUNDERS = (
    *("the National Institutes of Health", "the Wellcome Trust", "the Medical Research Council", "Novo Nordisk"),
    *("the Bill & Melinda Gates Foundation", "the National Natural Science Foundation of China", "Pfizer", "Roche"),
    *("the National Institute for Health Research", "the European Research Council", "AstraZeneca", "Sanofi"),
    *("the Swedish Heart-Lung Foundation", "Cancer Research UK", "the National Science Foundation", "Gilead Sciences"),
    *("the Dutch Ministry of Health", "the German Research Foundation", "the Canadian Institutes of Health Research"),
    *("the National Heart, Lung, and Blood Institute", "the Australian Research Council", "Horizon 2020", "Merck"),
)
_COMMITTEES = (
    *("the local ethics committee", "the Regional Ethical Review Board", "the institutional review board"),
    *("the Human Research Ethics Committee of the university", "the Ethics Committee of the First Affiliated Hospital"),
)
# A registry, and the form of its ids.
_REGISTRIES = (
    *[("ClinicalTrials.gov", "NCT0#######")] * 4,
    *[("ISRCTN", "ISRCTN########"), ("Current Controlled Trials", "ISRCTN########"), ("PROSPERO", "CRD420########")],
    *[("the Chinese Clinical Trial Registry", "ChiCTR##########"), ("EudraCT", "20##-00####-##")],
    *[("the Australian New Zealand Clinical Trials Registry", "ACTRN126###########"), ("UMIN-CTR", "UMIN0000#####")],
    *[("the German Clinical Trials Register", "DRKS000#####"), ("the Netherlands Trial Register", "NTR####")],
)
_MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")

_REGISTRATION = (
    *("Trial registration: {registry} {id}.", "Trial registration: {id}.", "TRIAL REGISTRATION: {registry}, {id}."),
    *("Trial registration number {id}.", "{registry} identifier: {id}.", "Registration: {registry} ({id})."),
    *("This trial is registered with {registry}, number {id}.", "The study was registered at {registry} ({id})."),
    *("Trial registration: {registry}, {id}. Registered on {date}.", "({registry} number, {id}.)", "{id}."),
    *("Clinical trial registration: {id}. Retrospectively registered {date}.", "Systematic review registration: {id}."),
    "CLINICAL TRIAL REGISTRATION: URL: https://www.example.org. Unique identifier: {id}.",
    *("The protocol was prospectively registered in {registry} as {id}.", "Registered at {registry}: {id}"),
)
_FUNDING = (
    *("Funding: {Funder}.", "FUNDING: {Funder} and {other}.", "Funding {Funder}.", "Funded by {funder}."),
    *("(Funded by {funder} and others; {registry} number, {id}.)", "This work was supported by {funder}."),
    *("This study was funded by {funder} (grant {grant}).", "Primary funding source: {Funder}.", "Funding: None."),
    *("Supported by grants from {funder} and {other}.", "This research received no external funding."),
    *("Funding: This project was financed by {funder}. The funder had no role in the study.", "Sponsor: {Funder}."),
    *("The authors declare no competing interests.", "Conflicts of interest: none declared."),
)
_ETHICS = (
    *("Ethics approval: {Committee} approved the study ({grant}).", "Ethical approval was granted by {committee}."),
    *("ETHICS AND DISSEMINATION: Approval was obtained from {committee}.", "Ethics: approved by {committee}."),
    "Ethics statement: The protocol was approved by {committee}. All participants gave written consent.",
)
_KEYWORDS = (
    "Keywords: {words}",
    "Keywords: {words}.",
    "KEYWORDS: {words}",
    "Key words: {words}.",
    "Index Terms—{words}.",
)
_POINTERS = (
    *("Level of evidence: Level II.", "LEVEL OF EVIDENCE: III, retrospective cohort study.", "Video abstract."),
    "Electronic supplementary material: The online version of this article contains supplementary material.",
    "Supplementary data are available online.",
)
_NOTICES = (
    *("© {year} {holder}.", "© {year}, {holder}.", "© {holder} {year}.", "(C) {year} {holder}."),
    *("Copyright © {year} {holder}.", "Copyright (c) {year} by {holder}.", "Copyright {year} {holder}."),
    *("© {year} Published by {holder}.", "This article is protected by copyright."),
    "(PsycInfo Database Record (c) {year} APA, all rights reserved).",
)
_AFTER_NOTICES = (
    *("", "", "", "All rights reserved.", "All rights reserved.", "Published by {holder}."),
    *("Published by {holder}. All rights reserved.", "Licensee MDPI, Basel, Switzerland."),
    "This is an open access article under the CC BY license.",
    "No commercial re-use. See rights and permissions.",
)
# In the order in which they are written, each with the share of abstracts that get one.
_KINDS = ((_ETHICS, 0.03), (_REGISTRATION, 0.08), (_FUNDING, 0.08), (_POINTERS, 0.02), (_KEYWORDS, 0.05))
_NOTICE_SHARE = 0.15


def opens_back_matter(sentence: str) -> bool:
    return _OPENING.match(sentence) is not None


def back_matter(abstract: str, generator: random.Random) -> list[str]:
    """Sentences to put after `abstract`. Most abstracts get none."""
    templates = [generator.choice(kind) for kind, share in _KINDS if generator.random() < share]
    if generator.random() < _NOTICE_SHARE:
        templates.append(f"{generator.choice(_NOTICES)} {generator.choice(_AFTER_NOTICES)}")
    text = "\n\n".join(template.format(**_details(abstract, generator)) for template in templates)
    return [text[span.start : span.end] for span in split_sentences(text)]


def _details(abstract: str, generator: random.Random) -> dict[str, object]:
    def digits(form: str) -> str:
        return re.sub("#", lambda _: str(generator.randrange(10)), form)

    (registry, id_form), (funder, other) = generator.choice(_REGISTRIES), generator.sample(_FUNDERS, 2)
    committee, year = generator.choice(_COMMITTEES), generator.randint(1990, 2030)
    phrases = re.findall(r"[A-Za-z]{6,}(?: [a-z]{6,})?", abstract) or ["research"]
    return {
        "registry": registry,
        "id": digits(id_form),
        "grant": digits("R##-#####"),
        "year": year,
        "funder": funder,
        "Funder": funder.removeprefix("the "),
        "other": other,
        "committee": committee,
        "Committee": "T" + committee[1:],
        "holder": generator.choice(_HOLDERS),
        "date": f"{generator.randint(1, 28)} {generator.choice(_MONTHS)} {year}",
        "words": generator.choice(["; ", ", "]).join(generator.choices(phrases, k=generator.randint(3, 7))),
    }
