"""The numbers and letters of a list's items."""

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        strict=True,
    )
)
_MOST_SPELT = 4000


def spelt_number(number: int, first: str) -> str:
    """In the manner of a list that starts with `first`: 1, 01, a, A, i or I."""
    if first in ("a", "A") and 0 < number < _MOST_SPELT:
        text = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
    elif first in ("i", "I") and 0 < number < _MOST_SPELT:
        text = ""
        for worth, letters in _ROMAN:
            text, number = text + letters * (number // worth), number % worth
    else:
        text = f"{number:02}" if first == "01" else str(number)
    return text.lower() if first.islower() else text
