"""Cases as they stood on a past date, before the rulings that came later."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import StandingSanction
from precedentes_core.groups.vectors import build_ids_query, scan_doc_values
from precedentes_core.stores.opensearch import Json
from search.context import SearchContext


def match_dated_until(day: datetime.date) -> Json:
    """Return a query for the cases dated `day` or earlier. An undated case does not match."""
    return {"range": {"date": {"lte": day}}}


def rewind_cases(context: SearchContext, cases: Sequence[Case], day: datetime.date) -> list[Case]:
    """Return `cases` without the results of the rulings that are later than `day`, or undated."""
    ruling_ids = {ruling_id for case in cases for ruling_id in _list_ruling_ids(case)}
    query = build_ids_query(sorted(ruling_ids), context.scope.build_read_filter(), match_dated_until(day))
    known_ids = {values["id"][0] for page in scan_doc_values(context.generation, query) for values in page}
    return [case if _list_ruling_ids(case) <= known_ids else restore_own_result(case) for case in cases]


def restore_own_result(case: Case) -> Case:
    """Return `case` with only what its own document decided. That is nothing if it is a notice."""
    rows = tuple(StandingSanction(**asdict(row)) for row in case.own_sanctions if row.outcome)
    outcomes = {row.outcome for row in rows} or {"pending"}
    penalties = {(row.penalty_kind, row.amount_final, row.currency) for row in rows}
    penalty_kind, amount, currency = penalties.pop() if len(penalties) == 1 else (None, None, None)
    return case.copy_with_changes(
        outcome=outcomes.pop() if len(outcomes) == 1 else "mixed",
        penalty_kind=penalty_kind,
        amount=amount,
        currency=currency,
        decided_in=None,
        outcome_ambiguous=False,
        outcome_stated=False,
        standing_sanctions=rows,
    )


def _list_ruling_ids(case: Case) -> set[str]:
    return set(filter(None, (case.decided_in, *(row.decided_in for row in case.standing_sanctions))))
