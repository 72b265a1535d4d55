"""The frame of a page, and the only ways in which the user's text gets into one."""

import base64
import hashlib
import html
import json
from pathlib import Path
from typing import Any

_ASSETS = Path(__file__).parent
# Okabe and Ito's colours, which differ under every kind of colour blindness. A label is always written too.
_PALETTE = ("#56b4e9", "#cc79a7", "#f0e442", "#009e73", "#e69f00", "#999999", "#0072b2", "#d55e00")


def escape(text: Any) -> str:
    return html.escape(str(text).replace("\0", "\ufffd"))


def data_block(value: Any) -> str:
    """JSON for the page's script. Without a `<`, nothing in it can close the element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'


def colour_style(index: int) -> str:
    return f'style="--colour:{_PALETTE[index % len(_PALETTE)]}"'


def page_start(title: str, with_script: bool = True) -> str:
    """Its policy lets only our own script run, and loads nothing."""
    script = _asset("report.js") if with_script else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{_asset('report.css')}</style>\n<script>{script}</script>\n"
        f"</head>\n<body>\n<h1>{escape(title)}</h1>\n"
    )


PAGE_END = "</body>\n</html>\n"


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
