"""Candidate retrieval, which also fetches the data that every signal needs.

A profile that uses neither passages nor citations takes one request. The others take up to three: the
retrievers, the cases that their passages and citations point to, and the scores of all candidates. Each of
the first two is followed by another if it finds cases whose records are not cached.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from precedentes_core.fitted import Floats
from precedentes_core.stores.doc_value_cache import RecordVersion, get_record_version
from precedentes_core.stores.opensearch import MAX_HITS, Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_none_of, match_processes
from precedentes_core.stores.vector_codec import Spaces
from search import citation_graph
from search.candidate_records import CandidateRecord, load_records, unpack_record_vectors
from search.citation_graph import CitationEvidence, CitingText
from search.diversity import MAX_PER_PROCESS
from search.passage_scores import BestPassages, build_passage_searches, parse_best_passages
from search.plan import SearchPlan
from search.retrievers import RETRIEVERS, HitKind, Search, build_case_search, run_searches
from search.term_selection import TermSelection

MAX_PROCESS_SHARE = 0.25  # of the cases retrieved; a process above it is excluded from the next attempt
MAX_ATTEMPTS = 3
CITED_CASES_PER_CANDIDATE = 3

type CaseHits = dict[str, Json]  # by case id


@dataclass(frozen=True, slots=True)
class Candidates:
    """The retrieved cases of one query, as parallel arrays sorted by case id."""

    ids: list[str]
    versions: list[RecordVersion]
    process_keys: list[str]
    is_ruling: list[bool]  # this and the next are all false if the query does not collapse matters
    is_decided: list[bool]  # by a ruling
    bm25: Floats
    vectors: Spaces
    norms: list[Sequence[str]]
    days: Floats  # days since 1970, or NaN
    exact: NDArray[np.bool_]
    truncated: bool  # a deeper search may find more
    terms: TermSelection  # the query's terms that BM25 was given
    match_count: int | None  # for an expression: all of its matches, whether or not they are candidates
    passages: dict[str, BestPassages] = field(default_factory=dict)  # by signal
    citations: CitationEvidence | None = None  # None if no citation of a candidate was found


@dataclass(slots=True)
class _Retrieval:
    """The ranked hit lists of the retrievers."""

    hit_lists: list[tuple[HitKind, list[Json]]] = field(default_factory=list)
    records: dict[str, CandidateRecord] = field(default_factory=dict)  # of the cases among the hits
    truncated: bool = False
    match_count: int | None = None

    def list_hits(self, *kinds: HitKind) -> list[Json]:
        return [hit for kind, hits in self.hit_lists if kind in kinds for hit in hits]

    def list_leading_ids(self, count: int) -> list[str]:
        """Return the case ids of the first `count` hits of each list of cases or passages."""
        return [
            _get_case_id(hit) for kind, hits in self.hit_lists if kind != "citation" for hit in hits[:count]
        ]


def find_candidates(plan: SearchPlan) -> Candidates:
    """Retrieve the candidates of `plan`, each with its data for every enabled signal."""
    retrieval = _run_retrievers(plan)
    hits = _index_hits(retrieval.list_hits("case", "exact"))
    citing_texts = _add_linked_cases(plan, retrieval, hits)
    ids = sorted(hits)  # so that ties are broken by id
    records = [retrieval.records[key] for key in ids]
    exact_ids = _index_hits(retrieval.list_hits("exact"))
    collapses_matters = plan.query.collapses_matters
    candidates = Candidates(
        ids=ids,
        versions=[get_record_version(hits[key]) for key in ids],
        process_keys=[record.matter_key for record in records],
        is_ruling=[record.is_ruling and collapses_matters for record in records],
        is_decided=[record.is_decided and collapses_matters for record in records],
        bm25=np.array([hits[key]["_score"] for key in ids], np.float64),
        vectors=unpack_record_vectors(plan.generation, records),
        norms=[record.norms for record in records],
        days=np.array([record.day for record in records], np.float64),
        exact=np.array([key in exact_ids for key in ids], np.bool_),
        truncated=retrieval.truncated if retrieval.match_count is None else retrieval.match_count > len(ids),
        terms=plan.terms,
        match_count=retrieval.match_count,
    )
    return _add_scores(plan, candidates, records, citing_texts) if ids else candidates


def _run_retrievers(plan: SearchPlan) -> _Retrieval:
    """Run every retriever, and again without any process that dominates the cases found."""
    retrieval = _Retrieval()
    for attempt in range(MAX_ATTEMPTS):
        searches = [search for retrieve in RETRIEVERS for search in retrieve(plan)]
        searches = [search for search in searches if not attempt or search.is_of_cases]
        responses = run_searches(plan, searches)
        pairs = list(zip(searches, responses, strict=True))
        records = load_records(
            plan.generation, (hit for s, r in pairs if s.is_of_cases for hit in r["hits"]["hits"])
        )
        hit_lists = [search.select_hits(response, plan.generation, records) for search, response in pairs]
        retrieval.records |= records
        latest = _Retrieval([(search.kind, hits) for search, hits in zip(searches, hit_lists, strict=True)])
        retrieval.hit_lists += latest.hit_lists
        if not attempt:
            retrieval.truncated = any(
                search.limit and len(hits) >= search.limit
                for search, hits in zip(searches, hit_lists, strict=True)
            )
            totals = (r["hits"]["total"]["value"] for r in responses if "total" in r["hits"])
            retrieval.match_count = next(totals, None)
        process_keys = _find_dominant_processes(
            [records[key].matter_key for key in _index_hits(latest.list_hits("case", "exact"))]
        )
        if not (retrieval.truncated and process_keys):
            break
        other_processes = match_none_of(match_processes(process_keys))
        plan = replace(plan, case_filter=match_all_of(plan.case_filter, other_processes))
    return retrieval


def _find_dominant_processes(process_keys: Sequence[str]) -> list[str]:
    counts = Counter(process_keys)
    max_count = max(MAX_PER_PROCESS, MAX_PROCESS_SHARE * len(process_keys))
    return [process_key for process_key, count in counts.items() if count > max_count]


def _add_linked_cases(plan: SearchPlan, retrieval: _Retrieval, hits: CaseHits) -> list[CitingText]:
    """Add to `hits` the cases of the passages found, and the rulings that the leading hits and texts cite.

    Return the citing texts that count. The same request checks them, so it may fetch a ruling that only a
    rejected text cites, which is then dropped.
    """
    passage_case_ids = _index_hits(retrieval.list_hits("passage")).keys() - hits.keys()
    citation_hits = retrieval.list_hits("citation")
    leading_ids = retrieval.list_leading_ids(citation_graph.CITING_HITS_PER_RETRIEVER)
    citing_records = [retrieval.records[key] for key in leading_ids if key in hits]

    def select_keys(key_lists: Iterable[Sequence[str]]) -> set[str]:
        return citation_graph.select_cited_keys(citing_records, key_lists, plan.profile.depth)

    searches: dict[str, Search] = {}
    keys = select_keys(hit["fields"].get("cited_keys", ()) for hit in citation_hits)
    if passage_case_ids or keys:
        clause = match_all_of(
            plan.case_filter,
            match_any_of(
                {"terms": {"id": sorted(passage_case_ids)}}, {"terms": {"citation_keys": sorted(keys)}}
            ),
            match_none_of({"terms": {"id": list(hits)}}),
        )
        searches["cases"] = build_case_search(plan, clause, MAX_HITS if keys else len(passage_case_ids))
    if citation_hits:
        searches["citing"] = citation_graph.build_citing_case_search(plan, citation_hits)
    if not (responses := _run_named_searches(plan, searches)):
        return []
    texts = citation_graph.parse_citing_texts(citation_hits, responses["citing"]) if citation_hits else []
    accepted_keys = select_keys(text.keys for text in texts)
    new_hits = _index_hits(responses["cases"]["hits"]["hits"] if "cases" in responses else [])
    cited_ids = [case_id for case_id in new_hits if case_id not in passage_case_ids]  # best BM25 score first
    for case_id in cited_ids[CITED_CASES_PER_CANDIDATE * plan.profile.depth :]:
        del new_hits[case_id]
    retrieval.records |= (records := load_records(plan.generation, new_hits.values()))
    for case_id, hit in new_hits.items():
        record = records.get(case_id)
        if record and (case_id in passage_case_ids or not accepted_keys.isdisjoint(record.citation_keys)):
            hits[case_id] = hit
    return texts


def _add_scores(
    plan: SearchPlan,
    candidates: Candidates,
    records: Sequence[CandidateRecord],
    citing_texts: Sequence[CitingText],
) -> Candidates:
    """Return `candidates` with their best passages and the citations of them."""
    passage_searches = build_passage_searches(plan, candidates.ids)
    count_search = citation_graph.build_count_search(plan, records)
    responses = _run_named_searches(
        plan, passage_searches | ({"counts": count_search} if count_search else {})
    )
    return replace(
        candidates,
        passages={
            name: parse_best_passages(name, responses[name], candidates.ids) for name in passage_searches
        },
        citations=citation_graph.build_evidence(records, citing_texts, responses.get("counts")),
    )


def _run_named_searches(plan: SearchPlan, searches: dict[str, Search]) -> dict[str, Json]:
    return dict(zip(searches, run_searches(plan, list(searches.values())), strict=True))


def _index_hits(hits: Sequence[Json]) -> CaseHits:
    return {_get_case_id(hit): hit for hit in hits}


def _get_case_id(hit: Json) -> str:
    fields = hit["fields"]
    return str((fields.get("id") or fields["case_id"])[0])
