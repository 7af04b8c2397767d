"""Case and accent folding for text comparison."""

import unicodedata


def _fold_character(character: str) -> str:
    return unicodedata.normalize("NFD", character)[0].lower()[0]


_FOLDED = [_fold_character(chr(code)) for code in range(0x250)]
_FOLDED_LATIN_1 = "".join(_FOLDED[:256]).encode("latin-1")
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


def fold_text(text: str) -> str:
    """Return `text` in lowercase without accents, preserving its length and offsets.

    Latin-1 is folded as bytes, which is much faster than `str.translate`. Other characters become "?",
    and are then folded one by one.
    """
    folded = text.encode("latin-1", "replace").translate(_FOLDED_LATIN_1).decode("latin-1")
    if "?" not in folded:
        return folded
    parts: list[str] = []
    offset = 0
    for part in folded.split("?"):
        offset += len(part) + 1
        parts += part, text[offset - 1 : offset].translate(_FOLDED)
    return "".join(parts)


def to_comparison_key(text: str) -> str:
    """Return the folded letters and digits of `text`, so that "600.373/21" equals "60037321"."""
    return fold_text(text).encode("ascii", "ignore").translate(None, _NOT_ALPHANUMERIC).decode()
