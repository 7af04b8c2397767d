"""The grammar of process numbers, and the keys under which the spellings of one number are equal.

Functions that take `folded` expect the output of `fold_text`, so their offsets apply to the original text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from precedentes_core.formats.folding import fold_text, to_comparison_key

# What may separate a label from its number: "Processo nº: 12/2020". OCR reads "Nº" as "W".
NUMBER_SIGN = r"[\s:]{0,4}(?:(?:n\.? ?[º°o.]{0,2}s?|w|numeros?)[\s:]{0,4})?"
# A lookahead for the first characters of a number, which ends a pattern of labels.
NUMBER_START = r"(?=\d|[a-z]{1,3}[:-]\d|(?:ta\W{0,3})?(?:rj|sp|ia|tc)\W{0,3}\d)"
MIN_UNIQUE_DIGITS = 13  # a number with fewer digits is unique only within the body that assigned it

_DASH = r"[-–‑]"
_SEPARATOR = r"\s?[-–‑/]\s?"
_YEAR = r"(?:19[6-9]\d|20\d\d)"
_END = r"(?![\d]|[-./]\d)"
# The first form that matches wins. The groups of a form are prefixed with its name.
_DISTINCTIVE_FORMS = (
    # The federal executive's: "15414.600373/2021-23", also with stray spaces or without punctuation.
    rf"(?P<nup>\d(?: ?\d){{4}}\.?\s?\d{{3}}\.?\d{{3}}\s?[/.]?\s?{_YEAR}\s?{_DASH}?\s?\d\d)(?!\d)",
    # The judiciary's: "0000777-12.2023.5.18.0099". The TST omits the leading zeros.
    rf"(?P<cnj>\d{{1,7}}\s?[-–‑.]\s?\d\d\.\s?{_YEAR}\.\s?\d\.?\s?\d\d\.\s?\d{{4}})(?!\d)",
    # The CVM's, by office: "RJ2014/1785", "TA-SP-2002-49", "RJ 99/1943". "TCE-RJ 12/2019" is not one.
    rf"(?:ta(?:{_SEPARATOR}|\s)?)?(?<!tc[em][-/ ])(?P<office>rj|sp)(?:{_SEPARATOR}|\s)?"
    rf"(?P<office_year>{_YEAR}(?:{_SEPARATOR}|\.)?|(?:[89]\d|0[0-3])/)(?P<office_serial>\d{{1,2}}\.\d{{3}}|\d{{1,6}}){_END}",
    # The CVM's inquiries, as its appeal council writes them: "IA-2010-4" is "04/2010".
    rf"ia(?:{_SEPARATOR}|\s)?(?P<inquiry_year>{_YEAR}){_SEPARATOR}(?P<inquiry_serial>\d{{1,4}}){_END}",
    # The TCU's: "TC 012.345/2019-0".
    rf"tc(?:{_SEPARATOR}|\s)?(?P<tc>\d{{3}}\.?\d{{3}}/{_YEAR}{_DASH}\d){_END}",
)
# These look like any other number, so they are process numbers only after a label.
_LABELED_FORMS = (
    rf"(?:ia\s?{_DASH}?\s?)?(?P<serial>\d{{1,3}}(?:\.\d{{3}}){{1,2}}|\d{{1,9}})"
    rf" ?/ ?(?P<year>{_YEAR}|\d\d){_END}",
    rf"(?P<leading_year>{_YEAR}|\d\d)/(?P<trailing_serial>\d{{1,6}}){_END}",
    # OCR inserts spaces into numbers; a space is allowed if digits and a separator follow it.
    r"(?P<other>(?:[a-z]{1,3}[:-])?\d(?:[\d./-]| (?=\d{1,2}/\d{5})){2,32}\d)(?!\d)",
)
_DISTINCTIVE_NUMBER = re.compile(r"(?<![a-z\d])(?<!\d[./])(?:" + "|".join(_DISTINCTIVE_FORMS) + ")")
_ANY_NUMBER = re.compile("|".join(_DISTINCTIVE_FORMS + _LABELED_FORMS))
_BODY_PREFIX = re.compile(r"([A-Z][A-Z\d/-]{1,19}) (?=\d)")


@dataclass(frozen=True, slots=True)
class ProcessNumber:
    """A process number in a text: its canonical spelling, its normalized key and its span."""

    text: str
    key: str
    start: int
    end: int


def match_process_number(folded: str, position: int = 0) -> ProcessNumber | None:
    """Return the number, in any format, that starts at `position`, which should follow a label."""
    match = _ANY_NUMBER.match(folded, position)
    return _build_number(match) if match else None


def iter_process_numbers(folded: str, start: int = 0, end: int | None = None) -> Iterator[ProcessNumber]:
    """Yield the numbers between `start` and `end` whose format identifies them without a label."""
    return map(
        _build_number, _DISTINCTIVE_NUMBER.finditer(folded, start, len(folded) if end is None else end)
    )


def normalize_process_number(number: str) -> str:
    """Return the key that all spellings of `number` share.

    It has no punctuation, labels or leading zeros, which users omit. Years have four digits, and the office
    of "RJ2014/1785" is kept.
    """
    folded = fold_text(number)
    digits = _keep_digits(folded)
    match = _DISTINCTIVE_NUMBER.search(folded) or _ANY_NUMBER.search(folded)
    if match and _keep_digits(match[0]) == digits:
        return _build_number(match).key
    return digits.lstrip("0") or to_comparison_key(number)


def qualify_process_number(number: str, court: str | None) -> str:
    """Return a key for `number` that is unique across bodies, such as "cvm:42004" for "04/2004".

    A short number belongs to the body that precedes it ("CVM 04/2004"), or else to `court`. If neither is
    known, or the format is already unique, the result is that of `normalize_process_number`.
    """
    prefix = _BODY_PREFIX.match(number)
    key = normalize_process_number(number)
    if prefix and not next(iter_process_numbers(fold_text(number)), None):
        court, key = prefix[1], normalize_process_number(number[prefix.end() :])
    return f"{to_comparison_key(court)}:{key}" if court and not is_unique_key(key) else key


def is_unique_key(key: str) -> bool:
    """Return whether the normalized `key` identifies one process without the name of its body."""
    return not key.isdigit() or len(key) >= MIN_UNIQUE_DIGITS


def _build_number(match: re.Match[str]) -> ProcessNumber:
    text, key = _format_number(match.groupdict(), match[0])
    return ProcessNumber(text, key or _keep_digits(text).lstrip("0") or "0", *match.span())


def _format_number(groups: dict[str, str | None], spelling: str) -> tuple[str, str | None]:
    """Return the canonical spelling of a match, and its key if that is not just its digits."""
    digits = {name: _keep_digits(value) for name, value in groups.items() if value}
    if nup := digits.get("nup"):
        return f"{nup[:5]}.{nup[5:11]}/{nup[11:15]}-{nup[15:]}", None
    if "cnj" in digits:
        cnj = digits["cnj"].zfill(20)
        return f"{cnj[:7]}-{cnj[7:9]}.{cnj[9:13]}.{cnj[13]}.{cnj[14:16]}.{cnj[16:]}", None
    if office := groups["office"]:
        year, serial = expand_year(digits["office_year"]), digits["office_serial"]
        return f"{office.upper()}{year}/{serial}", f"{office}{year}{int(serial)}"
    if "inquiry_year" in digits:
        return f"{int(digits['inquiry_serial']):02}/{digits['inquiry_year']}", None
    if tc := digits.get("tc"):
        return f"TC {tc[:3]}.{tc[3:6]}/{tc[6:10]}-{tc[10]}", None
    if "serial" in digits:
        return f"{groups['serial']}/{expand_year(digits['year'])}", None
    if "leading_year" in digits:
        return spelling, f"{expand_year(digits['leading_year'])}{int(digits['trailing_serial'])}"
    return spelling.replace(" ", "").upper(), None


def expand_year(year: str) -> str:
    """Return the two- or four-digit `year` of a process or ruling with four digits, from 1960 to 2059."""
    return year if len(year) == 4 else ("19" if year >= "60" else "20") + year


def _keep_digits(text: str) -> str:
    return re.sub(r"\D", "", text)
