"""Citation keys, which are equal for every spelling of one process, ruling or theme.

Examples: "processo:rj20141785", "processo:cvm:42004", "acordao:tcu:1234/2019:plenario",
"recurso:crsfn:12345", "resp:1234567", "tema:stf:1046" and "adc:58".
"""

import re

from precedentes_core.formats.folding import fold_text, to_comparison_key
from precedentes_core.legal.process_numbers import MIN_UNIQUE_DIGITS, expand_year, qualify_process_number
from precedentes_core.legal.rule_files import load_rules

CHAMBER = r"(?:plenario|pleno|(?:[12][ªaº°]?|primeira|segunda) ?camara)"
_RULING_NUMBER = re.compile(r"(\d[\d.]{0,8})(?: ?/ ?(\d{4}|\d\d))?")
_OFFICE_KEY = re.compile(r"([a-z]{2})(\d{4})(\d+)")
_YEAR = re.compile(r"(?:19[6-9]|20[0-4])\d")
_MAX_SHORT_KEY_LENGTH = 9
_KIND_LABELS = {"processo": "Processo", "acordao": "Acórdão", "recurso": "Recurso"}
_CHAMBER_LABELS = {"plenario": "Plenário", "1camara": "1ª Câmara", "2camara": "2ª Câmara"}


def build_process_key(number: str, court: str | None) -> str:
    """Return the key of the process `number`, which `court` assigned unless its format is unique."""
    return f"processo:{qualify_process_number(number, court)}"


def list_process_aliases(number: str, court: str | None) -> list[str]:
    """Return the keys that cite the process `number`: its own, and any without its office ("2014/1785")."""
    key = build_process_key(number, court)
    office = _OFFICE_KEY.fullmatch(key.removeprefix("processo:"))
    return [key, _join_parts("processo", court, office[2] + office[3])] if office and court else [key]


def build_ruling_key(number: str, court: str | None, chamber: str | None = None) -> str | None:
    """Return the key of the "acórdão" `number`, such as "1.234/19", or None if it is not such a number."""
    if not (match := _RULING_NUMBER.fullmatch(number)):
        return None
    serial, year = str(int(match[1].replace(".", ""))), match[2] and expand_year(match[2])
    key = _join_parts("acordao", court, f"{serial}/{year}" if year else serial)
    if court not in load_rules("citations")["numbered_by_chamber"]:
        return key
    name = re.search(CHAMBER, fold_text(chamber or ""))
    return f"{key}:{_normalize_chamber(name[0])}" if name else key


def build_series_key(kind: str, number: str, court: str | None = None) -> str:
    """Return the key of `number` in a series without years, such as "REsp", "Recurso" or "Tema"."""
    return _join_parts(to_comparison_key(kind), court, re.sub(r"\D", "", number).lstrip("0") or "0")


def format_citation_key(key: str) -> str:
    """Format `key` as a citation, such as "Acórdão TCU 1234/2019 - Plenário"."""
    rules = load_rules("citations")
    names = {to_comparison_key(name): name for name in [*rules["classes"], *rules["norm_kinds"]]}
    kind, *parts = key.split(":")
    chamber = _CHAMBER_LABELS[parts.pop()] if parts and parts[-1] in _CHAMBER_LABELS else None
    if kind == "processo" and parts:
        parts[-1] = _format_process_key(parts[-1])
    label = " ".join([(_KIND_LABELS | names).get(kind, kind), *map(str.upper, parts)])
    return f"{label} - {chamber}" if chamber else label


def _join_parts(kind: str, court: str | None, number: str) -> str:
    return f"{kind}:{to_comparison_key(court)}:{number}" if court else f"{kind}:{number}"


def _normalize_chamber(name: str) -> str:
    if name.startswith("plen"):
        return "plenario"
    return "1camara" if name.startswith(("1", "primeira")) else "2camara"


def _format_process_key(key: str) -> str:
    """Return the usual spelling of the normalized process number `key`, or `key` if its format is unknown."""
    if office := _OFFICE_KEY.fullmatch(key):
        return "{}{}/{}".format(*office.groups())
    if len(key) < MIN_UNIQUE_DIGITS:
        if len(key) <= _MAX_SHORT_KEY_LENGTH and _YEAR.fullmatch(key[-4:]):
            return f"{key[:-4]:0>2}/{key[-4:]}"
        return f"{key[:4]}/{key[4:]}" if len(key) <= _MAX_SHORT_KEY_LENGTH and _YEAR.match(key) else key
    cnj, nup = key.zfill(20), key.zfill(17)
    if len(nup) == 17 and _YEAR.fullmatch(nup[11:15]):
        return f"{nup[:5]}.{nup[5:11]}/{nup[11:15]}-{nup[15:]}"
    if len(cnj) == 20 and _YEAR.fullmatch(cnj[9:13]):
        return f"{cnj[:7]}-{cnj[7:9]}.{cnj[9:13]}.{cnj[13]}.{cnj[14:16]}.{cnj[16:]}"
    return key
