"""Unicode normalisation, shared by file readers, records and queries."""

import re
import unicodedata

_SPECIAL_CHARACTER = re.compile(
    r"\x1b\[[\d;]*m|"  # terminal colour codes
    r"[\xa0\u2000-\u200a\u202f\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2010\u2011\u2060-\u2069"
    r"\ud800-\uf8ff\ufb00-\ufb06\ufeff\ufffe\uffff]"
)
# NFKC would expand the ligatures too, but it turns "5º" into "5o".
_REPLACEMENTS = (
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | {chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
    | {chr(code): " " for code in (0xA0, 0x202F, *range(0x2000, 0x200B))}
    | {"\u2010": "-", "\u2011": "-", "\uf0b7": "•"}
)
# Fonts and converters replace the ordinal sign with a ring, a superscript or the Symbol font's degree sign.
_ORDINAL_SIGNS = dict.fromkeys("\u02da\u030a\u0366\u1d52\u2070\u2218\u25e6\uf0b0", "º") | dict.fromkeys(
    "\u0363\u1d43", "ª"
)
# NFKC turns U+02DA into a space and U+030A, so a ring or a combining letter may be detached from its number.
_ORDINAL_LOOKALIKE = re.compile(
    r"(?:(?<=\d)|(?<=\b[nN])|(?<=[\dnN]\.))(?:\s{1,2}(?=[\u02da\u030a\u0363\u0366]))?"
    rf"([{''.join(_ORDINAL_SIGNS)}])"
)
# UTF-8 decoded as Windows-1252 or Latin-1, in sequences that correct Portuguese never has. ftfy alone also
# rewrites a final "Ã" before punctuation or a no-break space: “IRMÃ” would become “IRMÔ.
_MOJIBAKE = re.compile(
    r"[ÃÂ](?:[\x80-\x9f¡-ª°µº€‚ƒ‡ˆ‰Ššœ]|[“”•][A-Z]|(?<=[a-z].)|(?<![^\W\d].)[\xa0-\xbf])|â[€\x80]|ï»¿|Ì[\x81§ƒ‚]"
)


def normalize_text(text: str) -> str:
    """Return `text` with mojibake repaired, accents composed, and no ligatures or invisible characters.

    Typographic spaces become plain ones, and lookalikes of an ordinal sign become that sign. Clean text is
    returned unchanged, because case ids are hashes of it.
    """
    visible_text = _SPECIAL_CHARACTER.sub(
        lambda match: _REPLACEMENTS.get(match[0], ""), _repair_ordinal_signs(repair_mojibake(text))
    )
    return unicodedata.normalize("NFC", visible_text)


def repair_mojibake(text: str) -> str:
    """Decode again the parts of `text` that are UTF-8 decoded with a single-byte encoding."""
    if not _MOJIBAKE.search(text):
        return text
    from ftfy import fix_encoding  # slow to import, and most processes never need it

    return fix_encoding(text)


def _repair_ordinal_signs(text: str) -> str:
    """Replace each lookalike of "º" or "ª" that follows a digit or the abbreviation "n"."""
    if not any(lookalike in text for lookalike in _ORDINAL_SIGNS):  # much faster than the regex
        return text
    return _ORDINAL_LOOKALIKE.sub(lambda match: _ORDINAL_SIGNS[match[1]], text)
