"""Finds the numbers and addresses that identify a person or a process."""

import re
from collections.abc import Iterator
from functools import cache

from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern

IDENTIFIERS = ("documento", "processo", "endereco", "telefone", "url", "email")

_NUMBER_PREFIX = r"[ .:]{0,3}(?:sob (?:o )?)?(?:n[.ºo]{1,3} ?)?"
_PHONE = r"9? ?\d{4}[ .-]?\d{4}"
_PATTERNS_BY_FORMAT = {
    "documento": (
        r"[\d*x]{3}\.[\d*x]{3}\.[\d*x]{3}[-/][\d*x]{2}"  # a CPF, perhaps masked
        r"|\d\d\.[\da-z]{3}\.[\da-z]{3}/[\da-z]{4}-\d\d|\d{8}/\d{4}-\d\d|\d{8}000\d{3}|\d{9}-?\d\d"
    ),
    "processo": (
        r"\d{1,7}-\d\d\.\d{4}\.\d\.\d\d\.\d{4}|\d{20}"  # CNJ
        r"|\d{5}\.\d{6,10}/\d{2,4}(?:-\d\d)?|\d{17}"  # NUP
        r"|\d{3}\.\d{3}/\d{4}-\d"  # TCU
    ),
    "endereco": r"\d{5}-\d{3}|\d\d\.\d{3}-\d{3}",
    "telefone": (
        rf"(?:\+55 ?)?\(0?(?:xx)?\d\d\) ?{_PHONE}|\+55 ?\d\d ?{_PHONE}"
        r"|0800[ .-]?\d{3}[ .-]?\d{4}|9\d{4}-\d{4}"
    ),
}
# Each pair is the label, which is kept, and the value, which is replaced.
_PATTERNS_BY_LABEL = {
    "documento": (rf"(?:cpf|cnpj|rg)(?:/mf)?{_NUMBER_PREFIX}", r"\d[\d./-]{5,17}[\dx]"),
    "processo": (
        rf"(?:processo|autos|proc\.)(?: (?:sei|susep|administrativo|tce?))?{_NUMBER_PREFIX}",
        r"(?:e:)?\d[\d./-]{4,28}\d",
    ),
    "endereco": (rf"cep{_NUMBER_PREFIX}", r"\d\d\.?\d{3} ?-? ?\d{3}"),
    "telefone": (r"(?:tel(?:efones?)?|fone|fax|celular|whatsapp)[ .:]{1,3}", rf"(?:\d\d[ -]?)?{_PHONE}"),
}
_STREET = (
    r"(?:rua|avenida|av\.|alameda|travessa|praca|rodovia|estrada|largo) "
    r"(?P<street>(?:[a-z0-9][a-z0-9.-]{0,20} ){0,6}[a-z0-9-]{1,20})"
    r"(?:, ?(?:n[.ºo]{1,3} ?)?\d[\d.]{0,5}(?<!\.)| n[.ºo]{1,3} ?\d{1,5}|,? s/n[ºo]?)"
    r"(?:[ ,-]{1,3}(?:(?:sala|apto?\.?|bloco|lote|quadra|conjunto|loja) \w{1,5}|\d\d?º andar)){0,3}"
)
_URL = r'(?:https?://|www\.)[^ <>")]{0,500}[^ <>").,;]'
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}")


@cache
def _compile_patterns() -> tuple[PrefilteredPattern, re.Pattern[str]]:
    shapes = "|".join(f"(?P<{name}>{shape})" for name, shape in _PATTERNS_BY_FORMAT.items())
    labels = "|".join(f"{label}(?P<{name}>{value})" for name, (label, value) in _PATTERNS_BY_LABEL.items())
    return (
        PrefilteredPattern.from_first_characters(
            rf"(?=[\d*(+x])(?<![\w.,*])(?:{shapes})(?!\w|,\d)", r"[\d*(+x]"
        ),
        re.compile(rf"\b(?=[acefhlprtw])(?:{labels}|(?P<url>{_URL})|{_STREET})"),
    )


def find_identifiers(text: str, folded: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and placeholder name of each identifier in `text`."""
    by_shape, by_label = _compile_patterns()
    for match in (*by_label.finditer(folded), *by_shape.finditer(folded)):
        name = match.lastgroup or ""
        if name != "street":
            yield *match.span(name), name
        elif _is_street_name(text[slice(*match.span(name))]):
            yield *match.span(), "endereco"
    if "@" in text:
        yield from ((*match.span(), "email") for match in _EMAIL.finditer(text))


def _is_street_name(street: str) -> bool:
    """Return whether `street` is a proper name, as in "Rua das Flores" but not "rua sem asfalto"."""
    words = [word for word in street.split() if word.lower() not in ("de", "da", "do", "das", "dos", "e")]
    return not any(word[0].islower() or word in ("SEM", "COM", "EM", "NÃO") for word in words)
