"""Precedent lists, ranked and stored as rows so that no row outlives a document that it shows."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from precedentes.dashboards.freshness import IndexSnapshot
from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import cases
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.derived_rows import reserve_rows
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.precedent_lists import (
    PrecedentListState,
    PrecedentRow,
    get_precedent_list_states,
    get_precedent_rows,
)
from precedentes_core.stores.queries import match_ids
from precedentes_core.stores.source_registry import Source, get_source_registry
from search.context import load_search_context
from search.engine import rank_query
from search.query import build_indexed_case_query
from search.ranking import Ranking, sum_contributions
from search.request import Options
from search.views import build_norm_labels

LIST_SIZE = 10
EXCERPT_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class RankedPrecedents:
    """A case and its top precedents."""

    case: Case
    precedents: list[tuple[Case, float]]  # with their scores, best first

    @property
    def cases(self) -> list[Case]:
        return [self.case, *(precedent for precedent, _ in self.precedents)]


def rank_similar_cases(scope: Scope, generation: Generation, record: EncodedCase) -> Ranking:
    return rank_query(
        load_search_context(scope, generation), build_indexed_case_query(generation, record), Options()
    )


def find_public_precedents(generation: Generation, record: EncodedCase) -> RankedPrecedents:
    """Return the top precedents of `record`, as ranked for a user with no unit.

    Restricted cases neither appear nor affect the scores.
    """
    public_scope = Scope(generation.collection)
    ranking = rank_similar_cases(public_scope, generation, record)
    scores = dict(
        zip(ranking.candidates.ids, sum_contributions(ranking.contributions, ranking.candidates), strict=True)
    )
    top_cases = cases.fetch_cases(public_scope, generation, ranking.ids[:LIST_SIZE]).values()
    return RankedPrecedents(record.case, [(case, float(scores[case.id])) for case in top_cases])


def store_lists(collection: str, snapshot: IndexSnapshot, results: Sequence[RankedPrecedents]) -> int:
    """Store `results` as rows, in the steps of `reserve_rows`, and return the number of lists completed."""
    rows = {row.key: row for result in results for row in _build_rows(result)}
    list_headers = {result.case.id: _build_list_header(result, snapshot) for result in results}
    get_precedent_list_states(collection).put_rows(
        PrecedentListState(key=key, sources=header.sources) for key, header in list_headers.items()
    )
    reserve_rows(get_precedent_rows(collection), rows)

    sources = get_source_registry(collection).get_rows(
        _get_source_keys(case for result in results for case in result.cases)
    )
    valid_case_ids = {result.case.id for result in results if _is_displayable(result, sources)}
    kept_keys = [key for key, row in rows.items() if row.case_id in valid_case_ids]
    get_precedent_rows(collection).update_rows(kept_keys, lambda row: rows[row.key], refresh=True)
    delete_list_rows(collection, list_headers, kept_keys=kept_keys)
    return len(
        get_precedent_list_states(collection).update_rows(
            valid_case_ids, lambda header: list_headers[header.key], refresh=True
        )
    )


def delete_list_rows(collection: str, case_ids: Iterable[str], kept_keys: Sequence[str] = ()) -> None:
    """Delete the rows of the lists of `case_ids`, except those in `kept_keys`."""
    keys = {_build_row_key(case_id, rank) for case_id in case_ids for rank in range(1, LIST_SIZE + 1)}
    if deleted_keys := keys.difference(kept_keys):
        get_precedent_rows(collection).delete_rows(match_ids(deleted_keys))


def _is_displayable(result: RankedPrecedents, sources: dict[str, Source]) -> bool:
    current = all(
        case.source in sources and sources[case.source].is_revision_visible(case.revision)
        for case in result.cases
    )
    rulings = [sources.get(get_source_key(case.decided_in)) for case in result.cases[1:] if case.decided_in]
    return current and all(row and row.status != "deleted" and row.access == "publico" for row in rulings)


def _get_source_keys(shown_cases: Iterable[Case]) -> tuple[str, ...]:
    """Return the source keys of `shown_cases` and of their rulings, which outcomes disclose."""
    return tuple(
        {get_source_key(case_id) for case in shown_cases for case_id in (case.id, case.decided_in) if case_id}
    )


def _build_list_header(result: RankedPrecedents, snapshot: IndexSnapshot) -> PrecedentListState:
    precedents = tuple(precedent.id for precedent, _ in result.precedents)
    return PrecedentListState(
        key=result.case.id,
        sources=_get_source_keys(result.cases),
        stamp=snapshot.compute_stamp(result.case.id, precedents),
        precedents=precedents,
        write=snapshot.sequence_numbers[result.case.id],
        state=snapshot.state,
        cases=len(snapshot.sequence_numbers),
    )


def _build_rows(result: RankedPrecedents) -> Iterable[PrecedentRow]:
    case = result.case
    for rank, (precedent, score) in enumerate(result.precedents, 1):
        shared_norms = build_norm_labels(key for key in precedent.norms if key in case.norms)
        yield PrecedentRow(
            key=_build_row_key(case.id, rank),
            sources=(case.source, *_get_source_keys([precedent])),
            **case.model_dump(include={"access", "units", "document_id", "process_number", "sei_number"}),
            case_id=case.id,
            ordinal=case.ordinal,
            infraction=case.title,
            rank=rank,
            score=round(score, 3),
            **precedent.model_dump(include={"group", "outcome", "penalty_kind", "amount", "currency"}),
            precedent_id=precedent.id,
            precedent=precedent.title,
            precedent_process=precedent.process_number,
            date=precedent.date.isoformat() if precedent.date else None,
            excerpt=textwrap.shorten(precedent.text[: 2 * EXCERPT_CHARACTERS], EXCERPT_CHARACTERS),
            shared_norms=tuple(norm.label for norm in shared_norms),
        )


def _build_row_key(case_id: str, rank: int) -> str:
    return f"{case_id}-{rank}"
