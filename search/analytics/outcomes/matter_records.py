"""The cases of whole matters, without their text, which date each result and show whether it is certain."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.deduplication import drop_redundant_rulings
from precedentes_core.domain.documents import NO_PENALTY, SETTLEMENT_OUTCOMES, Outcome, StandingSanction
from precedentes_core.domain.scope import Scope
from precedentes_core.messages import Message
from precedentes_core.stores.case_summaries import SUMMARY_FIELDS, iter_summaries
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_processes
from search.analytics.outcomes.party_results import (
    PartyResult,
    build_party_result,
    group_charge_rows,
    is_judged,
    list_standing_rows,
)

_PENALTY_CHANGES: tuple[Outcome, ...] = ("overturned", "reduced", "increased", "time_barred", "remanded")


def iter_case_records(generation: Generation, query: Json, *, with_citations: bool = False) -> Iterator[Case]:
    """Yield the cases that match `query`, without their text. `query` must include the access filter."""
    fields = [field for field in SUMMARY_FIELDS if with_citations or field != "citations"]
    return (
        Case.model_validate(summary | {"text": ""}) for summary in iter_summaries(generation, query, fields)
    )


def iter_distinct_rows(cases: Iterable[Case]) -> Iterator[tuple[Case, list[StandingSanction]]]:
    """Yield the rows of each party and charge in `cases`, once for each matter."""
    seen: set[tuple[str, StandingSanction]] = set()
    for case in cases:
        for rows in group_charge_rows(list_standing_rows(case)):
            if (case.family, rows[0]) not in seen:
                seen.add((case.family, rows[0]))
                yield case, rows


class MatterRecords:
    """All the cases of some matters that one reader may see."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._cases_by_matter: dict[str, list[Case]] = defaultdict(list)
        self._dates: dict[str | None, datetime.date | None] = {}
        for case in cases:
            self._cases_by_matter[case.family].append(case)
            self._dates[case.id] = case.date
        self._unmatched_outcomes = {
            key: _find_unmatched_outcomes(members) for key, members in self._cases_by_matter.items()
        }

    def list_counted_cases(self) -> list[Case]:
        """Return the judged cases through which each matter is counted."""
        return [case for members in self._cases_by_matter.values() for case in _select_counted(members)]

    def list_judged_cases(self, matter_keys: Iterable[str]) -> list[Case]:
        """Return the cases of all the judgments of `matter_keys`, in the order of the keys."""
        return [case for key in matter_keys for case in self._cases_by_matter[key] if is_judged(case)]

    def list_results(self, case: Case) -> list[PartyResult]:
        return [self.build_result(case, rows) for rows in group_charge_rows(list_standing_rows(case))]

    def iter_distinct_results(self, cases: Iterable[Case]) -> Iterator[tuple[Case, PartyResult]]:
        """Yield the results of `cases`, except those that an earlier one of the same matter also holds."""
        return ((case, self.build_result(case, rows)) for case, rows in iter_distinct_rows(cases))

    def build_result(self, case: Case, rows: Sequence[StandingSanction]) -> PartyResult:
        row = rows[0]
        # An appeal that leaves a penalty as it was does not change the date of its value.
        is_unchanged = row.outcome in ("upheld", "not_heard", "acquittal_upheld") and case.is_ruling
        result = build_party_result(
            rows, (None if is_unchanged else self._dates.get(row.decided_in)) or case.date
        )
        changes = ("imposed_on_appeal",) if row.outcome in NO_PENALTY else _PENALTY_CHANGES
        may_have_changed = (
            row.instance == 1
            and not result.is_settlement
            and not self._unmatched_outcomes.get(case.family, set()).isdisjoint(changes)
        )
        result.needs_review = not case.outcome_stated and (
            may_have_changed or case.outcome_ambiguous or case.needs_review
        )
        return result


def fetch_matter_records(
    scope: Scope,
    generation: Generation,
    matter_keys: Collection[str],
    *clauses: Json,
    with_citations: bool = False,
) -> MatterRecords:
    """Return the cases of `matter_keys` that `scope` may search and that match `clauses`."""
    query = match_all_of(scope.build_search_filter(), match_processes(sorted(matter_keys)), *clauses)
    return MatterRecords(
        iter_case_records(generation, query, with_citations=with_citations) if matter_keys else ()
    )


def iter_review_warnings(results: Iterable[PartyResult]) -> Iterator[Message]:
    if count := sum(result.needs_review for result in results):
        yield Message(
            "results_need_review",
            "Results that may be misread, or changed by an appeal that was not matched to them: {count}.",
            count=count,
        )


def _select_counted(members: Sequence[Case]) -> list[Case]:
    return drop_redundant_rulings(list(filter(is_judged, members)))


def _find_unmatched_outcomes(members: Sequence[Case]) -> set[Outcome | None]:
    """Return the outcomes of the appeal rows, in one matter, that replaced no row of its counted cases."""
    counted_rows = {row for case in _select_counted(members) for row in case.standing_sanctions}
    return {
        row.outcome
        for case in members
        for row in case.standing_sanctions
        if row.instance > 1 and row not in counted_rows and row.outcome not in SETTLEMENT_OUTCOMES
    }
