"""LaTeX, which Pandoc turns into HTML. It may read no other file."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rubricate_core.text.records import Record, one_line
from rubricate_core.text.sentence_spans import split_sentences

from .composing import Composer
from .html import write_html
from .options import InputError
from .prose import document_record
from .source import Source

_INSTALL = 'pip install "rubricate[pandoc]", or in a clone: pip install ".[pandoc]"'
_TEMPLATE = """<title>$title$</title>$if(title)$<h1>$title$</h1>$endif$$if(subtitle)$<p>$subtitle$</p>$endif$
$for(author)$<p>$author$</p>$endfor$$for(institute)$<p>$institute$</p>$endfor$
$if(abstract)$<h2>Abstract</h2>$abstract$$endif$$body$"""
# A macro that calls itself would run for ever.
_MOST_SECONDS, _MOST_MEMORY = 120, "2g"
_START = re.compile(r"(?:\s*(?:%|\\(?:PassOptions|RequirePackage|pdfoutput)).*\n)*+\s*\\document(?:class|style)\b")
_BODY = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.MULTILINE)
_ABSTRACT_COMMAND = re.compile(r"^[ \t]*\\[aA]bstract\s*(?=\{)", re.MULTILINE)
_ABSTRACT = re.compile(r"^[ \t]*\\begin\{abstract\}.*?\\end\{abstract\}", re.MULTILINE | re.DOTALL)
_VERBATIM = r"\\begin\{(?P<code>verbatim|lstlisting|minted)\}.*?\\end\{(?P=code)\}|\\verb(?P<mark>\W).*?(?P=mark)"
_CITATION = re.compile(
    _VERBATIM
    + r"|\\(?!nocite)[A-Za-z]*[cC]ite(?!style|color)[A-Za-z]*\*?(?P<notes>(?:\[[^\]]*\]){0,2})\{(?P<keys>[^{}]*)\}",
    re.DOTALL,
)
# Pandoc drops the name of an item, unless the list is just as it expects.
_NAMED_ITEM, _DESCRIPTION = re.compile(r"\\item\s*\[([^\[\]]*)\]"), re.compile(r"(\\begin|\\end)\{description\}")
_COMMAND, _BRACE = re.compile(r"\\([A-Za-z]+)(\*?)"), re.compile(r"\\.|[{}]", re.DOTALL)
# An argument that says how, and not what.
_SETTING = re.compile(r"\s*(?:!|\*|-?[\d.]*\s*(?:cm|mm|pt|in|em|ex|\\\w*(?:width|height|skip)))\s*")
# Their arguments are no text.
_TEXTLESS = re.compile(
    r"begin|end(?:\w*head|\w*foot)?|noalign|[hv](?:space|skip|fill|phantom|rule)|phantom|rule|set\w+|add(?:to|contents|vspace)\w*|(?:re)?new\w+|\w*style"
    r"|label|index|nocite|bibliography|use\w+|include\w*|input|(?:page|row|cell|define|arrayrule)?color|\w+setup|\w+set"
    r"|font\w+|\w+font|line(?:spread|break)|(?:ref)?stepcounter|mark(?:both|right)|c(?:mid)?line|cmidrule|Declare\w+|graphicspath"
    r"|make\w+|\w+page|\w+skip|\w+size|cent(?:ering|er)|ragged\w+|noindent|protect|relax|small|tiny|[lL]arge|LARGE|[hH]uge"
    r"|tableofcontents|listof\w+|appendix|\w+matter|xspace|sloppy|\w+rule|hline|[a-z]{2}(?:series|shape|family)|it|bf|rm|em|sc|sl|sf|tt|fi|let|def|if\w*"
)
# For each box: how many arguments stand before its content.
_BOXES = {"resizebox": 2, "scalebox": 1, "rotatebox": 1, "raisebox": 1, "adjustbox": 1, "fcolorbox": 2}
_DEEPEST_NESTING, _MOST_ARGUMENTS, _MOST_NAMED = 3, 8, 10


def begins(source: Source) -> bool:
    return _START.match(source.head) is not None


def read(source: Source) -> Iterator[Record]:
    """Pandoc drops a command that it does not know, with its arguments. So each is defined, and it runs again."""
    written = _CITATION.sub(_cited, source.read_all())
    text = _with_abstract(written)
    has_own_form = text != written
    text = _NAMED_ITEM.sub(r"\\item {\1}\\ ", _DESCRIPTION.sub(r"\1{itemize}", text))
    definitions = {
        name: rf"\newcommand{{\{name}}}[{count + 2}][]{{#{count + 2}}}"
        for name, count in _BOXES.items()
        if name in text
    }
    for _ in range(_DEEPEST_NESTING + 1):
        page, log = _converted(source, "".join(definitions.values()) + text)
        if not (unknown := {name: uses for name, uses in _unknown(log, text).items() if name not in definitions}):
            break
        definitions |= {name: _definition(name, uses) for name, uses in unknown.items()}
        text = re.sub(rf"(\\(?:{'|'.join(unknown)}))\*", r"\1", text)
    if names := [f"\\{name}" for name in definitions if name not in _BOXES]:
        source.notify(f"of the commands that are not known, only the arguments are read: {_listed(names)}.")
    paths = [entry["path"] for entry in log if entry["type"] == "CouldNotLoadIncludeFile"]
    if others := [path for path in paths if not path.endswith((".sty", ".cls"))]:
        source.notify(f"the files that it includes are not read with it: {_listed(others)}.")
    warnings = [entry for entry in log if entry["verbosity"] != "INFO" and entry["type"] != "CouldNotLoadIncludeFile"]
    if warnings:
        source.notify(f"Pandoc warns: {_listed([one_line(entry['pretty'])[:100] for entry in warnings])}.")
    title = write_html(composer := Composer(), re.sub("(</?)del>", r"\1s>", page))
    record = document_record(source, composer.text, composer.blocks, re.sub("<[^<>]*>", "", title))
    # Such a class may use it for a strapline. One sentence has no roles to tell apart, so it does not hide the body.
    is_strapline = has_own_form and len(split_sentences(record.reading(full_text=False).text)) == 1
    yield replace(record, versions=None) if is_strapline else record


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)


def _cited(found: re.Match[str]) -> str:
    """Without its bibliography, a citation is its keys."""
    if found["keys"] is None:
        return found[0]
    *before, after = re.findall(r"\[([^\]]*)\]", found["notes"]) or [""]
    keys = re.sub(r"\s*,\s*", ", ", re.sub(r"[_&]", r"\\\g<0>", found["keys"]))
    return f"{{[}}{' '.join([*before, keys]).strip()}{', ' * bool(after)}{after}{{]}}"


def _with_abstract(text: str) -> str:
    """Some classes take it as a command, or before the document begins."""
    if (command := _ABSTRACT_COMMAND.search(text)) and (groups := _groups(text, command.end())):
        rest = text[command.end() + len(groups[0]) + 2 :]
        text = f"{text[: command.start()]}\\begin{{abstract}}{groups[0]}\n\\end{{abstract}}{rest}"
    if (body := _BODY.search(text)) and (early := _ABSTRACT.search(text, 0, body.start())):
        text = f"{text[: early.start()]}{text[early.end() : body.end()]}\n{early[0]}\n{text[body.end() :]}"
    return text


def _groups(text: str, start: int) -> list[str]:
    """The contents of the braces that stand side by side from there on."""
    groups, depth = [], 0
    for brace in _BRACE.finditer(text, start):
        if not depth and (brace[0] != "{" or text[start : brace.start()].strip()):
            break
        start = start if depth else brace.end()
        if not (depth := depth + (brace[0] == "{") - (brace[0] == "}")):
            groups.append(text[start : brace.start()])
            start = brace.end()
    return groups


def _unknown(log: list[Any], text: str) -> dict[str, list[list[str]]]:
    """The commands that were dropped from the document's body, with the arguments of each use."""
    first_line = text.count("\n", 0, body.end()) + 1 if (body := _BODY.search(text)) else 0
    uses: dict[str, list[list[str]]] = {}
    for entry in log:
        command = entry["type"] == "SkippedContent" and _COMMAND.match(entry["contents"])
        if command and entry["line"] >= first_line and not _TEXTLESS.fullmatch(command[1]):
            rest = re.sub(r"^\s*(?:\[[^\]]*\])*", "", entry["contents"][command.end() :])
            uses.setdefault(command[1], []).append(_groups(rest, 0))
    return uses


def _definition(name: str, uses: list[list[str]]) -> str:
    columns = list(zip(*uses, strict=False))[:_MOST_ARGUMENTS]
    kept = [f"#{number}" for number, given in enumerate(columns, start=2) if not all(map(_SETTING.fullmatch, given))]
    return rf"\newcommand{{\{name}}}[{len(columns) + 1}][]{{{' '.join(kept)}}}"


def _converted(source: Source, text: str) -> tuple[str, list[Any]]:
    """The page, and Pandoc's log."""
    try:
        import pypandoc

        program = pypandoc.get_pandoc_path()
    except (ImportError, OSError):
        raise InputError(f"{source.name} needs Pandoc to be read: {_INSTALL}") from None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(_TEMPLATE, encoding="utf-8")
        command = [program, "+RTS", f"-M{_MOST_MEMORY}", "-RTS", "--sandbox", "--quiet", "--log", "log.json"]
        command += [
            "--from",
            "latex",
            "--to",
            "html5",
            "--mathml",
            "--wrap=none",
            "--template",
            Path(folder, "page.html"),
        ]
        # Under a title, the sections are of the second level.
        command += ["--shift-heading-level-by=1"]
        try:
            data = text.encode(errors="replace")
            done = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS, cwd=folder)
        except subprocess.TimeoutExpired:
            raise InputError(f"{source.name} takes Pandoc over {_MOST_SECONDS} seconds.") from None
        if done.returncode:
            complaint = one_line(done.stderr.decode(errors="replace"))
            raise InputError(f"{source.name} cannot be read as LaTeX ({complaint[:300]}).")
        return done.stdout.decode(), json.loads(Path(folder, "log.json").read_bytes())
