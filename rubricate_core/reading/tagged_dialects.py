"""The tags of each tagged export format."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Each tuple lists the tags to try, best first."""

    name: str
    # Its last group is the tag.
    tag: re.Pattern[str]
    opening: str
    closing: str | None = None
    ids: tuple[str, ...]
    titles: tuple[str, ...] = ("TI",)
    # The first group of tags that has any text gives the abstract.
    abstracts: tuple[tuple[str, ...], ...] = (("AB",),)
    authors: tuple[str, ...] = ("AU",)
    years: tuple[str, ...]
    journals: tuple[str, ...]
    dois: tuple[str, ...] = ("DO",)
    pmids: tuple[str, ...] = ("PM",)


RIS = Dialect(
    name="RIS",
    tag=re.compile(r"([A-Z][A-Z0-9])  -(?:\s|$)"),
    opening="TY",
    closing="ER",
    ids=("ID", "AN", "DO"),
    titles=("TI", "T1", "CT", "BT"),
    abstracts=(("AB", "N2"),),
    authors=("AU", "A1"),
    years=("PY", "Y1", "DA"),
    journals=("JF", "T2", "JO", "JA", "J2"),
    # EBSCO puts it in L3, and others in M3 or a link.
    dois=("DO", "L3", "M3", "DI", "UR"),
)
MEDLINE = Dialect(
    name="MEDLINE",
    tag=re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(?:\s|$)"),
    opening="PMID",
    ids=("PMID", "PMC"),
    titles=("TI", "BTI", "TT"),
    abstracts=(("AB",), ("OAB",)),
    authors=("FAU", "AU"),
    years=("DP",),
    journals=("JT", "TA"),
    dois=("LID", "AID"),
    pmids=("PMID",),
)
WEB_OF_SCIENCE = Dialect(
    name="Web of Science",
    tag=re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"),
    opening="PT",
    closing="ER",
    ids=("UT", "DI"),
    years=("PY",),
    journals=("SO",),
    dois=("DI",),
)
OVID = Dialect(
    name="Ovid",
    tag=re.compile(r"(<)\d+\.? ?>\s*$|([A-Z][A-Z0-9]{1,3}) {1,2}-(?:\s|$)"),
    opening="<",
    ids=("UI", "AN", "DO"),
    years=("YR", "DP", "SO"),
    journals=("JN", "JA", "SO"),
)
# It does not indent a wrapped line, so only its own tags count.
_REFWORKS_TAGS = (
    "RT SR ID A1 T1 JF JO YR FD VO IS SP OP K1 AB NO A2 T2 ED PB PP A3 A4 A5 A6 T3 SN AV AD AN LA CL SF OT LK DO CN DB "
    "DS IP RD ST U1 U2 U3 U4 U5 UL SL LL CR WT WV WP OL PMID PMCID"
)
REFWORKS = Dialect(
    name="RefWorks",
    tag=re.compile(rf"({_REFWORKS_TAGS.replace(' ', '|')})(?:\s|$)"),
    opening="RT",
    ids=("ID", "AN", "DO"),
    titles=("T1",),
    authors=("A1",),
    years=("YR", "FD"),
    journals=("JF", "JO", "T2"),
    pmids=("PMID",),
)
ENDNOTE_TAGGED = Dialect(
    name="EndNote",
    tag=re.compile(r"(%\S)(?:\s|$)"),
    opening="%0",
    ids=("%M", "%R"),
    titles=("%T",),
    abstracts=(("%X",),),
    authors=("%A",),
    years=("%D",),
    journals=("%J", "%B"),
    dois=("%R", "%U"),
)
