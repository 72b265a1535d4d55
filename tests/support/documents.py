"""The same short guide in every document format, and a writer of small PDFs."""

import io
import zipfile

import docx

from tests.support.corpora import TOPIC_WORDS, sentence

HULLS = "Hulls float because they push water aside."
SAILS = "Sails pull when the wind flows round them."
WIND = "Wind blows from high pressure to low."
PATHS = {HULLS: ["Sailing", "Boats"], SAILS: ["Sailing", "Boats", "Sails"], WIND: ["Sailing", "Weather"]}
_HEADINGS = [(1, "Sailing", None), (2, "Boats", HULLS), (3, "Sails", SAILS), (2, "Weather", WIND)]


def pdf(*pages, encrypted=False, rotation=0):
    """Each page is a list of (x, y from the top, size, text), in Courier. A text that starts with * is bold.

    A string in the list is drawn as it is.
    """
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier{} >>"
    fonts = f"<< /R {font.format('')} /B {font.format('-Bold')} >>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for lines in pages:
        stream = "".join(f"{line if isinstance(line, str) else _drawn(*line)}\n" for line in lines)
        page = f"/Type /Page /Parent 2 0 R /Rotate {rotation} /MediaBox [0 0 600 800] /Resources << /Font {fonts} >>"
        objects += [
            f"<< {page} /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}endstream",
        ]
    content, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, start=1):
        offsets.append(len(content))
        content += f"{number} 0 obj\n{body}\nendobj\n"
    index = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    lock = (
        f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /ID [<00> <00>]" * encrypted
    )
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock} >>\nstartxref\n{len(content)}\n%%EOF\n"
    return f"{content}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{index}{trailer}".encode()


def _drawn(x, y, size, text):
    return f"BT /{'RB'[text[0] == '*']} {size} Tf {x} {800 - y} Td <{text.lstrip('*').encode().hex()}> Tj ET"


_NUMBERING = """<w:abstractNum w:abstractNumId="0">
<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Article %1."/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>
</w:num>"""


def word_xml(body, is_strict=False):
    """A Word file with this body, two numbered lists, and a web page under the id `chunk`."""
    usual = "http://schemas.openxmlformats.org/{}/2006/{}"
    form = "http://purl.oclc.org/ooxml/{}/{}" if is_strict else usual
    links, main = form.format("officeDocument", "relationships"), form.format("wordprocessingml", "main")
    spaces = f'xmlns:w="{main}" xmlns:r="{links}" xmlns:m="{form.format("officeDocument", "math")}"'

    def related(*parts):
        entries = "".join(f'<Relationship Id="{id_}" Type="{links}/{kind}" Target="{to}"/>' for id_, kind, to in parts)
        return f'<Relationships xmlns="{usual.format("package", "relationships")}">{entries}</Relationships>'

    types = "".join(f'<Default Extension="{own}" ContentType="text/{own}"/>' for own in ("xml", "rels", "html"))
    files = {
        "[Content_Types].xml": f'<Types xmlns="{usual.format("package", "content-types")}">{types}</Types>',
        "_rels/.rels": related(("main", "officeDocument", "word/document.xml")),
        "word/_rels/document.xml.rels": related(("n", "numbering", "numbers.xml"), ("chunk", "aFChunk", "a.html")),
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/numbers.xml": f"<w:numbering {spaces}>{_NUMBERING}</w:numbering>",
        "word/a.html": "<html><body><p>Pasted in.</p></body></html>",
    }
    return zipped(files)


def zipped(files):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            )
    return output.getvalue()


def word(fill):
    document, output = docx.Document(), io.BytesIO()
    fill(document)
    document.save(output)
    return output.getvalue()


def _fill_guide(document):
    for level, heading, text in _HEADINGS:
        document.add_heading(heading, level)
        document.add_paragraph(text)


def _pdf_guide():
    lines = []
    for index, (level, heading, text) in enumerate(_HEADINGS):
        lines += [
            (50, 100 + 70 * index, 21 - 3 * level, f"*{heading}"),
            *[(50, 125 + 70 * index, 10, text)] * bool(text),
        ]
    return pdf(lines[:5], lines[5:])


def _text(heading_form, text_form="{}\n\n"):
    return "".join(
        heading_form(level, heading) + text_form.format(text) * bool(text) for level, heading, text in _HEADINGS
    )


_ARTICLE = _text(lambda level, heading: f"<h{level}>{heading}</h{level}>", "<p>{}</p>\n")
DOCUMENTS = {
    "pdf": _pdf_guide(),
    "docx": word(_fill_guide),
    "html": (
        "<!DOCTYPE html><html><head><script>let menu = 1</script></head><body><nav><a href='/'>Home</a></nav>"
        f"<main>{_ARTICLE}</main><footer>Imprint</footer></body></html>"
    ).encode(),
    "rst": _text(lambda level, heading: f"{heading}\n{' =-~'[level] * len(heading)}\n\n").encode(),
    "markdown": _text(lambda level, heading: f"{'#' * level} {heading}\n\n").encode(),
    "srt": f"1\n00:00:01,500 --> 00:00:04,000\n<i>{HULLS}</i>\n\n2\n00:01:05,000 --> 00:01:08,000\n{WIND}\n".encode(),
    "vtt": f"WEBVTT\n\nNOTE unseen\n\n00:01.500 --> 00:04.000\n{HULLS}\n\n01:05.000 --> 01:08.000\n{WIND}\n".encode(),
}


def subtitles(count, seconds=5):
    """An SRT file of so many cues, which each last so long. Its subject changes after each third."""

    def time(cue):
        whole = 2 + cue * seconds
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},250"

    topics = list(TOPIC_WORDS.values())
    texts = (sentence((2 * topics[3 * cue // count])[cue % 8 :][:5]) for cue in range(count))
    return "".join(f"{cue + 1}\n{time(cue)} --> {time(cue + 1)}\n{text}\n\n" for cue, text in enumerate(texts))
