"""References to rulings in the form of ABNT NBR 6023:2018, section 7.11.3. Unknown elements are omitted."""

import re

from precedentes_core.domain.cases import Case
from precedentes_core.formats.letter_case import to_title_case
from precedentes_core.legal.rule_files import load_rules

_MONTHS = (
    "janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro", "outubro",
    "novembro", "dezembro",
)  # fmt: skip
_COURT = re.compile(r"(?P<acronym>[A-Z]+)(?:-(?P<state>[A-Z]{2})|(?P<region>\d+))?")
_LABELED_NUMBER = re.compile(r"[^\W\d]{5,}\s")


def has_number_label(process_number: str) -> bool:
    """Return whether `process_number` starts with its own label, as "Recurso 5859" does."""
    return bool(_LABELED_NUMBER.match(process_number))


def format_reference(case: Case) -> str:
    """Return the reference to the document of `case`, which is always in Portuguese.

    For example: "BRASIL. Tribunal de Contas da União (Plenário). Acórdão nº 12/2019. Processo nº 1/2018.
    Relator: Rui Paz, 3 de maio de 2019."
    """
    jurisdiction, court = _expand_court(case.court) if case.court else (None, None)
    process, day = case.process_number, case.date
    date = f"{day.day}{'º' * (day.day == 1)} de {_MONTHS[day.month - 1]} de {day.year}" if day else None
    rapporteur = case.rapporteur
    if rapporteur and rapporteur.isupper():  # as in a signature
        rapporteur = to_title_case(rapporteur)
    elements = (
        jurisdiction,
        f"{court} ({case.chamber})" if court and case.chamber else court or case.chamber,
        f"{case.type} nº {case.number}" if case.type and case.number else case.type or case.document_title,
        process and (process if has_number_label(process) else f"Processo nº {process}"),
        ", ".join(filter(None, (rapporteur and f"Relator: {rapporteur}", date))),
    )
    reference = " ".join(f"{' '.join(element.split()).rstrip('.')}." for element in elements if element)
    return f"{reference} Disponível em: {case.source_url}." if case.source_url else reference


def _expand_court(court: str) -> tuple[str | None, str]:
    """Return the jurisdiction and the full name of `court`, such as "CVM", "TCE-AC" or "TRT4"."""
    bodies, match = load_rules("bodies"), _COURT.fullmatch(court)
    if not match or not (names := (bodies["courts"] | bodies["agencies"]).get(match["acronym"])):
        return None, court
    jurisdictions = load_rules("citations")["jurisdictions"]
    jurisdiction = next((name for name, listed in jurisdictions.items() if match["acronym"] in listed), None)
    if match["region"]:
        return jurisdiction, f"{names[0]} ({match['region']}. Região)"
    if state := bodies["states"].get(match["state"]):
        return (jurisdiction, f"{names[0]} ({state})") if jurisdiction else (state.upper(), names[0])
    return jurisdiction, names[0]
