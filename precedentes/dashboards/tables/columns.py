"""Formatting of the column values that several tables have."""

import datetime
from functools import cache

from precedentes.web.translations import load_translations
from precedentes_core.domain.cases import Case
from precedentes_core.formats.folding import fold_text


@cache
def get_label(group: str, code: str) -> str:
    """Return the page's Portuguese label for `code` in `group`, such as `outcome` or `section`."""
    return load_translations("pt-BR", "common", "rulings")[f"{group}.{code}"]


def format_year(date: datetime.date | None) -> str | None:
    return str(date.year) if date else None


def format_date(date: datetime.date | None) -> str | None:
    """Return `date` as text, which sorts, and which Dashboards does not shift to another time zone."""
    return date.isoformat() if date else None


def format_rapporteur(case: Case) -> str | None:
    """Return the rapporteur of `case` in unaccented capitals, because rulings vary in both respects."""
    return fold_text(case.rapporteur).upper() if case.rapporteur else None


def format_document_name(case: Case) -> str:
    """Return the court, type, number and date of the document of `case`, or else its title."""
    number = case.number or case.process_number
    parts = (case.court, case.type, number) if number else (case.document_title,)
    date = f"{case.date:%d/%m/%Y}" if case.date else None
    return " · ".join(filter(None, (*parts, date)))
