"""The LaTeX in a BibTeX field, as plain text."""

import re
from functools import cache
from html.entities import html5
from typing import Any

from rubricate_core.text.records import one_line

from .formulas import fraction, raised

# Exports leave these unescaped where they mean themselves: 40%, R&D, ~5 and $10.
_LITERAL = re.compile(r"(?<!\\)(?:[%&#]|(?<![\w.])~|\$(?=\d[\d,.]*(?:\s|$|[A-Za-z]+\s)))")
_SIGNS = {"textless": "<", "textgreater": ">", "textasciitilde": "~", "textunderscore": "_", "textbar": "|"}
_SIGNS |= {"LaTeX": "LaTeX", "TeX": "TeX", "textminus": "−", "par": " ", "newline": " "}
_FRACTIONS = ("frac", "dfrac", "tfrac", "nicefrac", "sfrac")
# They change the type or the spacing, and have no text.
_SWITCH = re.compile(
    r"it|bf|rm|em|sc|sl|sf|tt|\w+(?:shape|series|family|size|style|font|skip)|tiny|small|large|huge|relax|protect|noindent"
    r"|left|right|big+[lr]?|xspace|\W",
    re.IGNORECASE,
)


def from_latex(text: str) -> str:
    if "\\" in text or "{" in text:
        literal = _LITERAL.sub(lambda found: r"\textasciitilde{}" if found[0] == "~" else f"\\{found[0]}", text)
        try:
            text = _converter().latex_to_text(literal)
        except (RecursionError, LookupError, ValueError, TypeError, AttributeError):  # a macro lacks its arguments
            text = text.replace("{", "").replace("}", "")
    return one_line(text)


@cache
def _converter() -> Any:
    from pylatexenc import latex2text, latexencode, latexwalker, macrospec

    parsing = latexwalker.get_default_latex_context_db()
    arguments = {"href": "{{", "textcolor": "[{{", "textsuperscript": "{", "mbox": "{", "text": "{"}
    arguments |= dict.fromkeys(_FRACTIONS, "{{")
    parsing.add_context_category("ours", [macrospec.MacroSpec(*own) for own in arguments.items()], prepend=True)
    # The encoder knows many more signs than the decoder does.
    spelt = latexencode.get_builtin_uni2latex_dict().items()
    signs = {
        found[1]: chr(code) for code, own in spelt if (found := re.fullmatch(r"(?:\\ensuremath\{)?\\(\w+)\}?", own))
    }

    class Converter(latex2text.LatexNodes2Text):
        """No macro takes text with it."""

        def latex_to_text(self, latex: str) -> str:
            return super().latex_to_text(latex, latex_context=parsing)

        def macro_node_to_text(self, node: Any) -> str:
            name, given = node.macroname, [own for own in getattr(node.nodeargd, "argnlist", None) or () if own]
            if name in _SIGNS:
                return _SIGNS[name]
            if name in _FRACTIONS and len(given) == 2:
                before = node.parsing_state.s[: node.pos].rstrip("$ ")[-1:]
                return " " * before.isdigit() + fraction(*(self.nodelist_to_text([part]) for part in given))
            if name not in arguments and (known := super().macro_node_to_text(node)):
                return known
            if given:
                text = (
                    ""
                    if name.endswith(("space", "label", "color")) and name != "textcolor"
                    else self.nodelist_to_text(given[-1:])
                )
                return raised(text) if name == "textsuperscript" else text
            after = node.parsing_state.s[node.pos + node.len :][:2]
            if sign := signs.get(name) or (not _SWITCH.fullmatch(name) and html5.get(f"{name};")):
                return sign
            return "" if _SWITCH.fullmatch(name) or (after[:1] == "{" and after != "{}") else f"\\{name} "

    return Converter()
