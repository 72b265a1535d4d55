"""Fonts that draw other signs than the letters that are typed in them."""

# What these fonts draw for each code.
SYMBOL_FONTS = {
    "symbol": {
        **dict(
            enumerate(
                " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20
            )
        ),
        **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
        0xF1: "⟩",
        0xF2: "∫",
    },
    "wingdings": dict(
        zip(b"\x4a\x4c\x6c\x6e\x6f\x71\x9f\xa7\xa8\xd8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹●■☐☐•▪☐➢←→➔✗✓☒☑", strict=True)
    ),
}


def in_font(text: str, font: str) -> str:
    if (signs := SYMBOL_FONTS.get(font.lower())) is None:
        return text
    return "".join(
        signs.get(ord(own) & 0xFF, own if own.isspace() else "\ufffd") if ord(own) >> 8 in (0, 0xF0) else own
        for own in text
    )
