"""The links between rulings: citations and matter history.

They are resolved at each read and under the reader's scope, so the order of arrival does not matter.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import NotFound
from precedentes_core.stores import cases, opensearch
from precedentes_core.stores.case_summaries import SUMMARY_SEARCH_OPTIONS, iter_summaries, read_summaries
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.matters import (
    FIRST_CASES_QUERY,
    build_matter_query,
    build_own_matter_clause,
    select_history,
)
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_none_of
from precedentes_core.stores.source_registry import get_source_registry
from search.results import DocumentCitations, LinkedRuling

LINK_PAGE_SIZE = 500  # cases in one response from OpenSearch
# The fields that `Case` requires, that `LinkedRuling` shows, and by which documents are joined and cited.
_LINK_FIELDS = [
    "id", "document_id", "part", "ordinal", "revision", "title", "document_title", "twin", "family", "court",
    "origin_court", "type", "number", "process_number", "related_process_numbers", "date", "rapporteur",
    "parties", "citation_keys", "sanctions",
]  # fmt: skip


def fetch_link_fields(scope: Scope, generation: Generation, page: Sequence[Case]) -> list[dict[str, Any]]:
    """Return the `history` and the `cited_by_count` of each case in `page`.

    It takes one request, unless their matters have `LINK_PAGE_SIZE` rulings or more.
    """
    numbered = [case for case in page if case.process_number or case.related_process_numbers]
    citing_queries = {_get_document_key(c): _build_citing_query([c]) for c in page if c.citation_keys}
    candidates_by_key: dict[str, dict[str, Case]] = defaultdict(dict)
    citing_buckets: Json = {}
    if numbered or citing_queries:
        history_query = _build_history_query(numbered)
        query = match_all_of(match_any_of(history_query, _match_citations(page)), scope.build_search_filter())
        body = SUMMARY_SEARCH_OPTIONS | {
            "query": query,
            "size": LINK_PAGE_SIZE,
            "track_total_hits": False,
            "post_filter": history_query,
            "aggs": {"citing": {"filters": {"filters": citing_queries}}} if citing_queries else {},
        }
        response = opensearch.search_index(generation.index, body)
        citing_buckets = response["aggregations"]["citing"]["buckets"] if citing_queries else {}
        if len(hits := response["hits"]["hits"]) < LINK_PAGE_SIZE:
            candidates = list(map(_parse_linked_case, read_summaries(generation, query, hits, _LINK_FIELDS)))
        else:
            candidates = _search_linked_cases(scope, generation, history_query)
        for candidate in candidates:
            for key in _list_matter_keys(candidate):
                candidates_by_key[key][candidate.id] = candidate

    def build_fields(case: Case) -> dict[str, Any]:
        candidates = {i: c for key in _list_matter_keys(case) for i, c in candidates_by_key[key].items()}
        return {
            "history": list(map(LinkedRuling.from_case, select_history(case, list(candidates.values())))),
            "cited_by_count": citing_buckets.get(_get_document_key(case), {}).get("doc_count", 0),
        }

    return list(map(build_fields, page))


def fetch_document_citations(scope: Scope, generation: Generation, source_key: str) -> DocumentCitations:
    """Return what the source `source_key` cites, what cites it, and the other rulings of its matter."""
    own_cases = fetch_first_cases(scope, generation, source_key)
    cited_keys = list(dict.fromkeys(citation.key for case in own_cases for citation in case.cited_rulings))
    cited_by_key = resolve_citation_keys(scope, generation, cited_keys)
    history = [case for case in fetch_history(scope, generation, own_cases) if case.source != source_key]
    return DocumentCitations(
        document_id=own_cases[0].document_id,
        cites=[
            LinkedRuling.from_case(case)
            for case in select_cited_cases(cited_by_key, history)
            if case.source != source_key
        ],
        unresolved_keys=[key for key in cited_keys if key not in cited_by_key],
        cited_by=list(map(LinkedRuling.from_case, fetch_citing_cases(scope, generation, own_cases))),
        history=list(map(LinkedRuling.from_case, history)),
    )


def fetch_first_cases(scope: Scope, generation: Generation, source_key: str) -> list[Case]:
    """Return the first case of each document of the source `source_key`, or raise `NotFound`."""
    if first_cases := _select_first_cases(cases.fetch_document_cases(scope, generation, source_key)):
        return first_cases
    raise NotFound("document_has_no_cases", "That document has no cases in the index.")


def resolve_citation_keys(scope: Scope, generation: Generation, keys: Iterable[str]) -> dict[str, list[Case]]:
    """Map each of `keys` to the first case of each document that it cites, latest first.

    A key that matches no document readable by `scope` is omitted. The cases have only `_LINK_FIELDS`.
    """
    if not (distinct_keys := set(keys)):
        return {}
    query = match_all_of({"terms": {"citation_keys": sorted(distinct_keys)}}, FIRST_CASES_QUERY)
    cited_by_key: dict[str, list[Case]] = {}
    for case in _fetch_linked_documents(scope, generation, query):
        for key in distinct_keys.intersection(case.citation_keys):
            cited_by_key.setdefault(key, []).append(case)
    return cited_by_key


def select_cited_cases(cited_by_key: Mapping[str, Sequence[Case]], excluded: Iterable[Case]) -> list[Case]:
    """Return the distinct cases of `cited_by_key`, latest first, except the documents of `excluded`."""
    excluded_keys = set(map(_get_document_key, excluded))
    cited = {case.id: case for matches in cited_by_key.values() for case in matches}
    return _sort_latest_first(case for case in cited.values() if _get_document_key(case) not in excluded_keys)


def fetch_history(scope: Scope, generation: Generation, own_cases: Sequence[Case]) -> list[Case]:
    """Return the first case of each other ruling of the matters of `own_cases`, oldest first."""
    candidates = _fetch_linked_documents(scope, generation, _build_history_query(own_cases))
    history = {other.id: other for case in own_cases for other in select_history(case, candidates)}
    return sorted(history.values(), key=lambda case: case.date or datetime.date.max)


def fetch_citing_cases(scope: Scope, generation: Generation, cited: Sequence[Case]) -> list[Case]:
    """Return the first case of each document of another matter that cites one of `cited`, latest first."""
    other_sources = match_none_of(cases.build_sources_query({case.source for case in cited}))
    return _fetch_linked_documents(scope, generation, match_all_of(_build_citing_query(cited), other_sources))


def count_citing_documents(scope: Scope, generation: Generation, cited: Case) -> int:
    """Return the `cited_by_count` of `cited`."""
    query = match_all_of(_build_citing_query([cited]), scope.build_search_filter())
    return opensearch.count_documents(generation.index, query) if cited.citation_keys else 0


def _build_history_query(own_cases: Sequence[Case]) -> Json:
    """Return a query for the rulings that can be in the history of one of `own_cases`.

    It excludes their own sources where it can, so that fewer hits are read.
    """
    documents_by_key: dict[str, set[str]] = defaultdict(set)
    for case in own_cases:
        for key in _list_matter_keys(case):
            documents_by_key[key].add(_get_document_key(case))
    unneeded_sources = {
        case.source
        for case in own_cases
        if not case.part and all(len(documents_by_key[key]) == 1 for key in _list_matter_keys(case))
    }
    unneeded_clause = match_all_of(cases.build_sources_query(unneeded_sources), {"term": {"part": ""}})
    return match_all_of(build_matter_query(own_cases), match_none_of(unneeded_clause))


def _build_citing_query(cited: Sequence[Case]) -> Json:
    """Return a query for the first case of each document of another matter that cites one of `cited`."""
    own_matters = {case.family: build_own_matter_clause(case) for case in cited}
    return match_all_of(_match_citations(cited), match_none_of(*own_matters.values()))


def _match_citations(cited: Iterable[Case]) -> Json:
    return {"terms": {"cited_rulings.key": sorted({key for case in cited for key in case.citation_keys})}}


def _fetch_linked_documents(scope: Scope, generation: Generation, query: Json) -> list[Case]:
    """Return the first matching case of each document that the source registry confirms, latest first."""
    found = _select_first_cases(_search_linked_cases(scope, generation, query))
    rows = get_source_registry(scope.collection).get_rows({case.source for case in found})
    return _sort_latest_first(
        case
        for case in found
        if (row := rows.get(case.source))
        and row.is_revision_visible(case.revision)
        and scope.can_read(row.audience)
    )


def _search_linked_cases(scope: Scope, generation: Generation, query: Json) -> list[Case]:
    query = match_all_of(query, scope.build_search_filter())
    return list(map(_parse_linked_case, iter_summaries(generation, query, _LINK_FIELDS, LINK_PAGE_SIZE)))


def _parse_linked_case(fields: Json) -> Case:
    rows = [{"party": None, "outcome": row.get("outcome")} for row in fields.get("sanctions", ())]
    return Case.model_validate(fields | {"text": "", "sanctions": rows})


def _sort_latest_first(members: Iterable[Case]) -> list[Case]:
    return sorted(members, key=lambda case: (-(case.date or datetime.date.min).toordinal(), case.id))


def _select_first_cases(members: Sequence[Case]) -> list[Case]:
    """Return the case with the lowest ordinal of each document, keeping the documents in order."""
    first_cases: dict[str, Case] = {}
    for case in members:
        key = _get_document_key(case)
        first_cases[key] = min(first_cases.get(key, case), case, key=lambda member: member.ordinal)
    return list(first_cases.values())


def _list_matter_keys(case: Case) -> tuple[str, ...]:
    return (case.family, *case.process_keys)


def _get_document_key(case: Case) -> str:
    return f"{case.source}:{case.part}"
