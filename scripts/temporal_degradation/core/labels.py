"""Spellings of a text, label or name that mean the same, or probably do."""

import re
from functools import lru_cache
from unicodedata import normalize

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")
_FRACTION = re.compile(r"(-?\d+)\.(\d*?)0*")


def composed(text: str) -> str:
    """Unicode's NFC. To a model, é and e with a combining accent would be different words."""
    return normalize("NFC", text)


@lru_cache(maxsize=20_000)
def loose_spelling(label: str) -> str:
    """Ignores case, Unicode form, spacing, a final period, and the ".0" that a column of whole
    numbers gains when it has gaps."""
    plain = " ".join(normalize("NFKC", label).casefold().replace("\0", "").split())
    number = _WHOLE_NUMBER.fullmatch(plain)
    return number[1] if number else plain.removesuffix(".") or plain


def plain_value(label: str) -> str:
    """One spelling of a number or a truth value: 1 for 1.0, and true for True."""
    if number := _FRACTION.fullmatch(label):
        return f"{number[1]}.{number[2]}".removesuffix(".")
    return label.lower() if label.lower() in ("true", "false") else label
