"""Rich Text. All of it is read, but for settings, pictures, comments, and hidden or deleted text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rubricate_core.text.records import Record

from .composing import Composer
from .formulas import join_runs
from .options import InputError
from .prose import document_record
from .source import Source
from .symbol_fonts import SYMBOL_FONTS, in_font

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_UNSHOWN = re.compile(
    r"colortbl|info|pict|(?:header|footer)[lrf]?|fldinst|listtable|revtbl|filetbl|xe|tc|sp|shprslt|nonesttables|pn"
    r"|objdata|annotation|ftnsepc?|nonshppict|template"
)
# A reader may skip a group that opens with \*. These have text all the same.
_OPTIONAL_TEXT = {"shpinst", "shptxt", "do", "dptxbxtext", "footnote", "moMath", "moMathPara", "nesttableprops", "ud"}
_SIGNS = {"tab": " ", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’"}
_SIGNS |= {"ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "nestcell": " | ", "nestrow": "; "}
_SIGNS |= {"~": "\xa0", "_": "-", "\\": "\\", "{": "{", "}": "}", "mden": "/"}
_CHARSETS = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"}
_CHARSETS |= {163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}
_PLACES = {"super": "sup", "up": "sup", "msup": "sup", "sub": "sub", "dn": "sub", "msub": "sub"}
_PLACES |= {"strike": "struck", "striked": "struck", "nosupersub": ""}
_HEADING_STYLE = re.compile(r"heading ?([1-9])", re.IGNORECASE)
_LIST_MARKER = re.compile(r"\s*([•·▪–o-]|\(?\w{1,4}[.)])\s+")


def begins(source: Source) -> bool:
    return source.head_bytes.startswith(b"{\\rtf")


def read(source: Source) -> Iterator[Record]:
    reader = _Reader()
    try:
        reader.read(source.all_bytes())
    except LookupError as error:
        raise InputError(f"{source.name} is a damaged RTF file ({error}).") from error
    if reader.is_cut_off and not reader.composer.blocks:
        raise InputError(f"{source.name} cannot be read as rtf: it ends before any text.")
    if reader.is_cut_off:
        source.notify("it ends inside a group. If it is cut off, the rest is missing.")
    if reader.has_comments:
        source.notify("its comments are left out.")
    yield document_record(source, reader.composer.text, reader.composer.blocks)


@dataclass
class _Group:
    """What holds until the closing brace. `target` is where its text goes: `body`, `note`, a table, or nowhere."""

    target: str = "body"
    font: int = 0
    place: str = ""
    is_hidden: bool = False
    # How many characters stand in for each one of Unicode's.
    stand_ins: int = 1
    style: int = 0
    level: int = 0
    in_table: bool = False


class _Reader:
    def __init__(self) -> None:
        self.composer, self.is_cut_off, self.has_comments = Composer(), False, False
        self._groups, self._codec, self._default_font = [_Group()], "cp1252", 0
        self._codecs: dict[int, str] = {}
        self._names: dict[tuple[str, int], str] = {}
        self._runs: list[tuple[str, str]] = []
        self._rows: list[list[str]] = [[]]
        self._notes: list[str] = []
        self._bytes, self._to_skip, self._is_item = b"", 0, False

    def read(self, data: bytes) -> None:
        position, is_optional = 0, False
        while token := _TOKEN.search(data, position):
            word, number, code, sign, brace, text = token.groups()
            position = token.end() + (max(int(number or 0), 0) if word == b"bin" else 0)
            if code or text:
                given = bytes.fromhex(code.decode()) if code else text
                self._bytes, self._to_skip = self._bytes + given[self._to_skip :], max(self._to_skip - len(given), 0)
                continue
            self._decode()
            name = (word or sign or b"").decode("latin-1")
            if brace == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif brace and len(self._groups) == 2:
                break
            elif brace:
                self._groups.pop()
            elif self._groups[-1].target:
                self._obey(name, None if number is None else int(number), is_optional)
            is_optional = name == "*"
        self._decode()
        self.is_cut_off, self._groups[-1].in_table = token is None, False
        self._end_paragraph()
        for number, note in enumerate(self._notes, start=1):
            self.composer.list_item(note, f"[{number}]")

    def _obey(self, name: str, number: int | None, is_optional: bool) -> None:
        group = self._groups[-1]
        self.has_comments |= name == "annotation"
        if _UNSHOWN.fullmatch(name) or (is_optional and name not in _OPTIONAL_TEXT):
            group.target = ""
        elif name in ("fonttbl", "stylesheet", "upr"):
            group.target = name
        elif name == "ud":  # the same text again, in Unicode
            group.target = "body"
        elif name == "footnote":
            self._add(f"[{len(self._notes) + 1}]", "")
            self._notes.append("")
            group.target, group.place = "note", ""
        elif name == "u":
            self._add(self._in_font(chr((number or 0) % 0x10000)))
            self._to_skip = group.stand_ins
        elif name in _SIGNS:
            self._add(_SIGNS[name])
        elif name in ("par", "\n", "\r", "sect", "page", "cell", "row", "shptxt") and group.target == "body":
            self._end(name)
        elif name == "par":
            self._add(" ")
        else:
            self._set(group, name, number)

    def _set(self, group: _Group, name: str, number: int | None) -> None:
        value = number or 0
        if name in _PLACES:
            group.place = "" if number == 0 else _PLACES[name]
        elif name in ("v", "deleted"):
            group.is_hidden = number != 0
        elif name == "plain":
            group.place, group.is_hidden, group.font = "", False, self._default_font
        elif name == "pard":
            group.style, group.level, group.in_table = 0, 0, False
        elif name in ("f", "deff"):
            group.font, self._default_font = value, value if name == "deff" else self._default_font
        elif name == "ansicpg" and value:
            self._codec = {10000: "mac_roman", 65001: "utf-8"}.get(value, f"cp{value}")
        elif name == "fcharset" and value in _CHARSETS:
            self._codecs[group.font] = _CHARSETS[value]
        elif name == "uc":
            group.stand_ins = value
        elif name == "s":
            group.style = value
        elif name == "outlinelevel":
            group.level = value + 1 if value < 9 else 0
        elif name == "intbl":
            group.in_table = True
        self._is_item |= name in ("listtext", "pntext", "bullet")

    def _decode(self) -> None:
        """A character may take two bytes, so they are gathered first."""
        data, self._bytes, font = self._bytes, b"", self._groups[-1].font
        if data and self._groups[-1].target:
            is_symbol = self._font_name().lower() in SYMBOL_FONTS and self._groups[-1].target in ("body", "note")
            codec = "latin-1" if is_symbol else self._codecs.get(font, self._codec)
            text = data.decode(codec, "replace")
            self._add(self._in_font(text) if is_symbol else text)

    def _font_name(self) -> str:
        return self._names.get(("fonttbl", self._groups[-1].font), "").strip("; ")

    def _in_font(self, text: str) -> str:
        return in_font(text, self._font_name())

    def _add(self, text: str, place: str | None = None) -> None:
        group = self._groups[-1]
        if group.target in ("fonttbl", "stylesheet"):
            key = (group.target, group.font if group.target == "fonttbl" else group.style)
            self._names[key] = self._names.get(key, "") + text
        elif group.target == "note" and not group.is_hidden:
            self._notes[-1] += join_runs([(text, group.place)])
        elif group.target == "body" and not group.is_hidden:
            self._runs.append((text, group.place if place is None else place))

    def _taken(self) -> str:
        text, self._runs = join_runs(self._runs), []
        # A character beyond the first plane is written as two.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _end(self, name: str) -> None:
        if name == "cell":
            self._rows[-1].append(self._taken())
        elif name == "row":
            self._rows.append([])
        elif self._groups[-1].in_table or name == "shptxt":
            self._add(" ")
        else:
            self._end_paragraph()

    def _end_paragraph(self) -> None:
        group, text = self._groups[-1], self._taken()
        self.composer.table(self._rows)
        named = _HEADING_STYLE.match(self._names.get(("stylesheet", group.style), "").strip())
        if level := group.level or (int(named[1]) if named else 0):
            self.composer.heading(level, text)
        elif (self._is_item or text.startswith("•")) and (marker := _LIST_MARKER.match(text)):
            self.composer.list_item(text[marker.end() :], marker[1] if marker[1][-1] in ".)" else "-")
        else:
            self.composer.paragraph(text)
        self._rows, self._is_item = [[]], False
