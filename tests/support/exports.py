"""The same three references in every input format. The second has no abstract."""

import csv
import io
import json
from xml.sax.saxutils import escape

import openpyxl
import pandas

from rubricate import ReadOptions, read_records

REFERENCES = [
    ("101", "Falls in care homes", 'Falls are common, and "costly". We followed 90 résidents; falls fell by < 5%.'),
    ("102", "A letter", ""),
    ("103", "Tides and reefs", "BACKGROUND: Reefs are at risk. CONCLUSIONS: Tides matter – a lot."),
]
_COLUMNS = ("id", "title", "abstract")


def table(references=REFERENCES, delimiter=",", columns=_COLUMNS):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, lineterminator="\n").writerows([columns, *references])
    return output.getvalue()


def workbook(*sheets):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


def _each(template, references, quote=str):
    return "".join(template.format(*map(quote, reference)) for reference in references)


def pubmed(*articles):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{"".join(articles)}</PubmedArticleSet>\n'


def pubmed_article(id_, inside):
    return f"<PubmedArticle><MedlineCitation><PMID>{id_}</PMID>{inside}</MedlineCitation></PubmedArticle>\n"


def text_formats(references=REFERENCES):
    objects = [dict(zip(_COLUMNS, reference, strict=True)) for reference in references]
    article = "<Article><ArticleTitle>{1}</ArticleTitle><Abstract><AbstractText>{2}</AbstractText></Abstract></Article>"
    jats = (
        '<article><front><article-meta><article-id pub-id-type="pmid">{}</article-id><title-group><article-title>{}'
        "</article-title></title-group><abstract><p>{}</p></abstract></article-meta></front></article>\n"
    )
    endnote = (
        "<record><rec-number>{}</rec-number><titles><title><style>{}</style></title></titles>"
        "<abstract><style>{}</style></abstract></record>\n"
    )
    return {
        "csv": table(references),
        "tsv": table(references, "\t"),
        "json": json.dumps(objects, indent=1, ensure_ascii=False),
        "jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in objects),
        "ris": _each("TY  - JOUR\nID  - {}\nTI  - {}\nAB  - {}\nER  - \n\n", references),
        "medline": _each("PMID- {}\nTI  - {}\nAB  - {}\n\n", references),
        "wos": "PT\tID\tUT\tTI\tAB\n" + _each("J\tSOME KEYWORD\t{}\t{}\t{}\t\n", references),
        "wos tagged": "FN Clarivate Analytics\nVR 1.0\n"
        + _each("PT J\nUT {}\nTI {}\nAB {}\nER\n\n", references)
        + "EF",
        "pubmed": pubmed(_each(pubmed_article("{0}", article), references, escape)),
        "bibtex": _each("@article{{{},\n  title = {{{}}},\n  abstract = {{{}}}\n}}\n", references),
        "refworks": _each("RT Journal Article\nID {}\nT1 {}\nAB {}\n\n", references),
        "enw": _each("%0 Journal Article\n%M {}\n%T {}\n%X {}\n\n", references),
        "ovid": _each("<1>\nAN  - {}\nTI  - {}\nAB  - {}\n\n", references),
        "endnote": f"<xml><records>{_each(endnote, references, escape)}</records></xml>",
        "jats": f"<pmc-articleset>{_each(jats, references, escape)}</pmc-articleset>",
    }


TEXT_FORMATS = text_formats()
FORMATS = {
    **{name: text.encode() for name, text in TEXT_FORMATS.items()},
    "xlsx": workbook([_COLUMNS, *REFERENCES]),
    "parquet": pandas.DataFrame(REFERENCES, columns=_COLUMNS).to_parquet(),
}


def read(folder, content, name="export", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_records(folder / name, ReadOptions(**options)))


def fields(records):
    assert [record.error for record in records] == [None] * len(records)
    return [(record.id, record.title, record.text) for record in records]
