"""The precedents that a person marked as relevant, and that an appeal overturned or otherwise changed."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched

from pydantic import BaseModel, Field

from precedentes_core.domain.appeals import APPEAL_CHANGES
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Outcome
from precedentes_core.domain.ids import compute_digest, get_source_key
from precedentes_core.domain.scope import ALL_STAFF, Scope
from precedentes_core.stores import cases, opensearch
from precedentes_core.stores.matters import match_process_keys
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_none_of
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data
from search.citations import fetch_link_fields
from search.context import SearchContext, load_search_context
from search.evaluation import judgements
from search.results import LinkedRuling

KIND = "reversal_seen"
FORMAT = 1
_BATCH_SIZE = 100


class Reversal(BaseModel):
    precedent: LinkedRuling = Field(description="`case_id` is the marked case.")
    ruling: LinkedRuling | None = Field(description="The appeal. Null if staff entered the result.")
    outcomes: list[Outcome]
    confirmed: bool = Field(
        description="False if the appeal is restricted: it changed the matter, perhaps on another charge."
    )


def list_reversals(context: SearchContext, owner: str) -> list[Reversal]:
    """Return the reversals of the precedents that `owner` marked for any query, except those seen."""
    reversals = {
        _build_record_key(owner, reversal): reversal
        for batch in batched(_list_marked_ids(context, owner), _BATCH_SIZE, strict=False)
        for reversal in _find_reversals(context, batch)
    }
    seen_records = get_user_data(context.scope.collection).get_rows(reversals)
    return [reversal for key, reversal in reversals.items() if key not in seen_records]


def mark_reversals_seen(scope: Scope, owner: str, case_id: str) -> None:
    """Record that `owner` saw the current reversals of the case `case_id`. A later one is listed again."""
    context = load_search_context(scope)
    current_id = cases.fetch_case(scope, context.generation, case_id).case.id
    get_user_data(scope.collection).put_rows(
        UserDataRecord(
            key=_build_record_key(owner, reversal),
            kind=KIND,
            anchors=_list_source_keys(reversal),
            data={"format": FORMAT},
            author=owner,
        )
        for reversal in _find_reversals(context, [current_id])
    )


def _list_marked_ids(context: SearchContext, owner: str) -> list[str]:
    """Return the current ids of the cases that `owner` marked as relevant and that may have a reversal."""
    query = match_all_of(build_kind_query(judgements.KIND), {"term": {"author": owner}})
    records = get_user_data(context.scope.collection).iter_rows(query)
    marks = (judgements.Judgment.model_validate(record.data) for record in records)
    marked_ids = sorted({mark.case_id for mark in marks if mark.grade > 0})
    if not marked_ids:
        return []
    # Only doc values are read until few cases remain, because loading a case reads its whole text.
    restricted_appeals = match_all_of(
        _match_reversal_rows("own_sanctions"), match_none_of({"term": {"audience": ALL_STAFF}})
    )
    process_keys = set(_iter_field_values(context, restricted_appeals, "process_keys"))
    changed_cases = match_all_of(
        cases.build_sources_query(set(map(get_source_key, marked_ids))),
        match_any_of(_match_reversal_rows("standing_sanctions"), match_process_keys(process_keys)),
    )
    source_keys = set(_iter_field_values(context, changed_cases, "source"))
    changed_ids = (case_id for case_id in marked_ids if get_source_key(case_id) in source_keys)
    resolved = cases.resolve_ids(context.scope, context.generation, changed_ids)
    return sorted({case_id for successors in resolved.values() for case_id in successors.ids})


def _match_reversal_rows(path: str) -> Json:
    return {"nested": {"path": path, "query": {"terms": {f"{path}.outcome": list(APPEAL_CHANGES)}}}}


def _iter_field_values(context: SearchContext, query: Json, field: str) -> Iterator[str]:
    body = {
        "query": match_all_of(query, context.scope.build_read_filter()),
        "stored_fields": "_none_",
        "docvalue_fields": [field],
    }
    for hits in opensearch.iter_hit_pages(context.generation.index, body, sort_field="id"):
        yield from (value for hit in hits for value in hit.get("fields", {}).get(field, ()))


def _find_reversals(context: SearchContext, case_ids: Sequence[str]) -> Iterator[Reversal]:
    marked = list(cases.fetch_cases(context.scope, context.generation, case_ids).values())
    for case, links in zip(marked, fetch_link_fields(context.scope, context.generation, marked), strict=True):
        later_rulings = {
            ruling.case_id: ruling
            for ruling in links["history"]
            if (ruling.date or datetime.date.max) >= (case.date or datetime.date.min)
        }
        standing_outcomes = _group_standing_reversals(case)
        if None in standing_outcomes and all(row.instance == 1 for row in case.own_sanctions):
            yield _build_reversal(case, None, standing_outcomes[None], confirmed=True)
        for ruling in cases.fetch_cases(context.scope, context.generation, list(later_rulings)).values():
            if ruling.id in standing_outcomes:
                yield _build_reversal(case, ruling, standing_outcomes[ruling.id], confirmed=True)
            # Standing results omit a ruling that some of the case's readers cannot read.
            elif ALL_STAFF not in ruling.audience and not case.audience <= ruling.audience:
                outcomes = {row.outcome for row in ruling.sanctions if row.instance > 1}
                if not outcomes.isdisjoint(APPEAL_CHANGES):
                    yield _build_reversal(case, ruling, outcomes, confirmed=False)


def _group_standing_reversals(case: Case) -> dict[str | None, set[Outcome | None]]:
    """Return the reversal outcomes of the standing rows of `case`, by the id of the deciding ruling."""
    outcomes: dict[str | None, set[Outcome | None]] = defaultdict(set)
    for row in case.standing_sanctions:
        if row.outcome in APPEAL_CHANGES and (row.outcome != "time_barred" or row.instance > 1):
            outcomes[row.decided_in].add(row.outcome)
    return outcomes


def _build_reversal(
    case: Case, ruling: Case | None, outcomes: set[Outcome | None], *, confirmed: bool
) -> Reversal:
    return Reversal(
        precedent=LinkedRuling.from_case(case),
        ruling=LinkedRuling.from_case(ruling) if ruling else None,
        outcomes=[outcome for outcome in APPEAL_CHANGES if outcome in outcomes],
        confirmed=confirmed,
    )


def _list_source_keys(reversal: Reversal) -> tuple[str, ...]:
    return tuple(get_source_key(r.case_id) for r in (reversal.precedent, reversal.ruling) if r)


def _build_record_key(owner: str, reversal: Reversal) -> str:
    """Return a key made of sources, which stays the same when a new parser changes the case ids."""
    return f"{KIND}:{compute_digest(owner, *_list_source_keys(reversal), *reversal.outcomes)}"
