"""Builders of made-up decided cases."""

import datetime

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Sanction, StandingSanction
from search.analytics.outcomes.matter_records import MatterRecords
from search.analytics.outcomes.neighbors import NeighborCase
from search.analytics.outcomes.payments import build_precedent_rows
from search.analytics.outcomes.prices import PriceIndex


def build_row(party, outcome="imposed", amount=None, **fields):
    defaults = {"penalty_kind": "fine", "amount_final": amount, "currency": "BRL"} if amount else {}
    return StandingSanction(party, outcome, **defaults | fields)


def build_case(case_id, *rows, year=2020, **fields):
    """Return a case that is a ruling if it has `rows`, which are its standing rows."""
    labels = dict.fromkeys(("document_id", "title", "document_title", "text", "family", "twin"), case_id)
    outcomes = {row.outcome for row in rows}
    defaults = {
        "date": year and datetime.date(year, 6, 1),
        "outcome": next(iter(outcomes)) if len(outcomes) == 1 else "mixed",
        "own_sanctions": tuple(Sanction(row.party, "imposed") for row in rows),
        "standing_sanctions": rows,
    }
    return Case(id=case_id, part=case_id, revision=1, **labels | defaults | fields)


def build_precedents(cases, similarities=None, prices=None, *, settlements=False):
    similarities = similarities or [0.8] * len(cases)
    neighbors = [NeighborCase(case, s, s) for case, s in zip(cases, similarities, strict=True)]
    return build_precedent_rows(
        neighbors, MatterRecords(cases), prices or PriceIndex(), settlements=settlements
    )
