"""The pages' templates. They escape whatever goes into them."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from ..writers.layout import DOUBT_BELOW, section_place

_TEMPLATES = Path(__file__).parent / "templates"
# Okabe and Ito's colours, which differ under every kind of colour blindness. A label is always written too.
PALETTE = ("#56b4e9", "#cc79a7", "#f0e442", "#009e73", "#e69f00", "#999999", "#0072b2", "#d55e00")
_SCRIPTS = ("report.js", "edits.js", "panel.js", "roles.js", "sections.js", "chapters.js", "findings.js", "place.js")
_NOT_IN_HTML = re.compile("[\0\ud800-\udfff]")


@cache
def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_character_for_character,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment.filters |= {
        "colour": lambda index: PALETTE[index % len(PALETTE)],
        "percent": lambda share: f"{share:.0%}",
        "place": section_place,
        "above": _above,
    }
    environment.globals |= {
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "doubt_below": DOUBT_BELOW,
    }
    return environment


def _above(score: float, threshold: float) -> str:
    """With as many digits as it takes to show that."""
    return next((shown for digits in range(2, 17) if float(shown := f"{score:.{digits}f}") > threshold), repr(score))


def _character_for_character(value: Any) -> Any:
    """A browser would drop a NUL and the CR of a CRLF, after which the words' offsets would be wrong."""
    if type(value) is not str:
        return value
    return Markup(str(escape(_NOT_IN_HTML.sub("\ufffd", value))).replace("\r", "&#13;"))
