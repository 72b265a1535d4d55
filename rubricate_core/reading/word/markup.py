"""Find things in Word's XML."""

from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


class Styles:
    def __init__(self, part: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in descendants(part, "style")}

    def chain(self, style_id: str | None) -> list[Any]:
        """That style, and those that it is based on."""
        chain, style = [], self._styles.get(style_id)
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(value(style, "basedOn"))
        return chain

    def name(self, paragraph: Any) -> str:
        """Word stores the English name of its own styles, in any language."""
        return next(((value(style, "name") or "").lower() for style in self.chain(value(paragraph, "pPr/pStyle"))), "")

    def of_paragraph(self, paragraph: Any, path: str) -> str | None:
        holders = (paragraph, *self.chain(value(paragraph, "pPr/pStyle")))
        return next((own for holder in holders if (own := value(holder, f"pPr/{path}")) is not None), None)

    def of_run(self, run: Any, name: str) -> Any:
        """The element that sets a property, if any does."""
        paragraph = next(run.iterancestors(f"{W}p"), run)
        holders = (run, *self.chain(value(run, "rPr/rStyle")), *self.chain(value(paragraph, "pPr/pStyle")))
        return next((own for holder in holders if (own := holder.find(f"{W}rPr/{W}{name}")) is not None), None)

    def is_on(self, run: Any, name: str) -> bool:
        return (own := self.of_run(run, name)) is not None and own.get(f"{W}val") not in ("0", "false", "off")


def descendants(element: Any, name: str) -> list[Any]:
    return [] if element is None else list(element.iter(f"{W}{name}"))


def find(element: Any, path: str) -> Any:
    return None if element is None else element.find("/".join(f"{W}{name}" for name in path.split("/")))


def value(element: Any, path: str) -> str | None:
    return None if (found := find(element, path)) is None else found.get(f"{W}val")
