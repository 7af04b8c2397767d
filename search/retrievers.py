"""The retrievers, which each propose candidates. All of their searches travel in one request."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from precedentes_core.fitted import Floats
from precedentes_core.fitted.models import PASSAGE_SPACE
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import MAX_HITS, Json
from precedentes_core.stores.queries import MATCH_NONE, match_any_of
from precedentes_core.stores.vector_codec import Spaces, quantize_rows
from search.candidate_records import CandidateRecord, build_record_options, unpack_record_vectors
from search.plan import SearchPlan

MIN_EF_SEARCH = 300  # for HNSW; with 100, a large collection loses 3% of the nearest neighbors
PARTY_BOOST = 2.0
PASSAGES_PER_CANDIDATE = 2  # the best passages cluster in few cases

# What the hits are: cases, cases that match exactly, passages, or the text around citations.
type HitKind = Literal["case", "exact", "passage", "citation"]


@dataclass(frozen=True, slots=True)
class Search:
    """One search of a retriever."""

    kind: HitKind
    body: Json
    limit: int | None = None  # with this many hits, a deeper search may find more cases
    knn_vectors: Spaces | None = None  # of a kNN search for cases: the query's vector in each space

    @property
    def is_of_cases(self) -> bool:
        return self.kind in ("case", "exact")

    def select_hits(
        self, response: Json, generation: Generation, records: Mapping[str, CandidateRecord]
    ) -> list[Json]:
        """Return the hits of `response` in its order, except cases that are not in `records`.

        Each shard returns its own `limit` nearest cases. Only the nearest of them all are kept, so that the
        candidates do not depend on the number of shards.
        """
        hits: list[Json] = response["hits"]["hits"]
        if self.is_of_cases:
            hits = [hit for hit in hits if hit["fields"]["id"][0] in records]
        if not (self.knn_vectors and self.limit and len(hits) > self.limit):
            return hits
        spaces = unpack_record_vectors(generation, (records[hit["fields"]["id"][0]] for hit in hits))
        similarities = np.sum([spaces[name] @ row for name, row in self.knn_vectors.items()], axis=0)
        return [hits[index] for index in np.sort(np.argsort(-similarities, kind="stable")[: self.limit])]


type Retriever = Callable[[SearchPlan], Iterator[Search]]


def run_searches(plan: SearchPlan, searches: list[Search]) -> list[Json]:
    """Return the response to each of `searches`, in one round trip."""
    generation = plan.generation
    requests = [
        (generation.index if search.is_of_cases else generation.passage_index, search.body)
        for search in searches
    ]
    # By default each shard would score with its own term statistics.
    search_type = "dfs_query_then_fetch" if plan.shard_count > 1 else "query_then_fetch"
    return opensearch.search_indexes(
        requests, preference=opensearch.FIXED_REPLICA_PREFERENCE, search_type=search_type
    )


def build_search_body(query: Json, size: int, fields: list[str | Json]) -> Json:
    """Return a search for the doc values `fields`, which is much faster than loading `_source`."""
    return {
        "query": query,
        "size": min(size, MAX_HITS),
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": fields,
    }


def build_case_search(plan: SearchPlan, clause: Json, size: int, kind: HitKind = "case") -> Search:
    """Return a search for the cases that match `clause`, with their BM25 scores."""
    query = {"bool": {"filter": clause, "should": _build_lexical_clauses(plan), "minimum_should_match": 0}}
    return Search(kind, _build_case_body(plan, query, size), size)


def build_knn_clause(field: str, vector: Floats, count: int, where: Json) -> Json:
    """Return a kNN clause for the `count` vectors of `field` nearest to `vector` that match `where`."""
    options = {"k": count, "filter": where, "method_parameters": {"ef_search": max(count, MIN_EF_SEARCH)}}
    return {"knn": {field: {"vector": quantize_rows(vector), **options}}}


def build_bm25_query(clauses: list[Json], where: Json) -> Json:
    """Return a query for the records that match `where` and one of `clauses`."""
    return (
        {"bool": {"filter": where, "should": clauses, "minimum_should_match": 1}} if clauses else MATCH_NONE
    )


def retrieve_by_bm25(plan: SearchPlan) -> Iterator[Search]:
    """Yield the search for the best cases by BM25. For an expression, it counts all the matches."""
    if plan.query.expression:
        search = build_case_search(plan, plan.case_filter, 2 * plan.profile.depth)
        yield Search("case", search.body | {"track_total_hits": True}, search.limit)
    else:
        query, depth = build_bm25_query(_build_lexical_clauses(plan), plan.case_filter), plan.profile.depth
        yield Search("case", _build_case_body(plan, query, depth), depth)


def retrieve_by_vector(plan: SearchPlan) -> Iterator[Search]:
    """Yield a kNN search for each vector field of the cases that an enabled signal uses."""
    generation, depth = plan.generation, plan.profile.depth
    spaces = set(filter(plan.uses_signal, generation.dimensions))
    if "lsa" in spaces and plan.query.vectors["lsa"].any():
        spaces.discard("whitened")  # it finds no more relevant cases, and would wait for the encoder
    rows = {
        space: plan.query.vectors[space][0] if space in spaces else np.zeros(dimension, np.float32)
        for space, dimension in generation.dimensions.items()
    }
    for field, names in (("vector_encoder", ["encoder"]), ("vector_joined", generation.fitted_spaces)):
        if any(rows[name].any() for name in names):
            clause = build_knn_clause(
                field, np.concatenate([rows[n] for n in names]), depth, plan.case_filter
            )
            body = build_case_search(plan, clause, depth * plan.shard_count).body
            yield Search("case", body, depth, {name: rows[name] for name in names})


def retrieve_exact_matches(plan: SearchPlan) -> Iterator[Search]:
    if plan.query.exact:
        clause = {"bool": {"filter": [plan.case_filter, plan.query.exact]}}
        yield build_case_search(plan, clause, 2 * plan.profile.depth, "exact")


def retrieve_passages(plan: SearchPlan) -> Iterator[Search]:
    """Yield the searches for the best passages by BM25 and by vector."""
    # An expression's own search already has its best matches, and these would need a filter on whole cases.
    if plan.query.expression or not (plan.profile.retrieves_passages or plan.sections):
        return
    where, size = plan.build_passage_filter(), min(PASSAGES_PER_CANDIDATE * plan.profile.depth, MAX_HITS)
    if plan.uses_signal("passage_bm25"):
        yield Search(
            "passage", _build_record_body(plan.build_term_clauses("terms"), where, size, ["case_id"])
        )
    if (vector := get_passage_vector(plan)) is not None:
        query = build_knn_clause("vector", vector, size, where)
        yield Search("passage", build_search_body(query, size, ["case_id"]))


def retrieve_citing_text(plan: SearchPlan) -> Iterator[Search]:
    if plan.uses_signal("citing_text"):
        clauses, size = plan.build_term_clauses("citing_terms"), PASSAGES_PER_CANDIDATE * plan.profile.depth
        yield Search(
            "citation", _build_record_body(clauses, plan.record_filter, size, ["case_id", "cited_keys"])
        )


RETRIEVERS: tuple[Retriever, ...] = (
    retrieve_by_bm25,
    retrieve_by_vector,
    retrieve_exact_matches,
    retrieve_passages,
    retrieve_citing_text,
)


def get_passage_vector(plan: SearchPlan) -> Floats | None:
    """Return the query's vector for passages, or None if that signal is disabled or has nothing to go on."""
    vector = plan.query.vectors[PASSAGE_SPACE][0] if plan.uses_signal("passage_lsa") else None
    return vector if vector is not None and vector.any() else None


def _build_record_body(clauses: list[Json], where: Json, size: int, fields: list[str | Json]) -> Json:
    """Return a search of the passage index for the best records by BM25 that match `where`.

    Most records match `where`, and as a post-filter it lets Lucene score them in bulk, 1.7 times as fast.
    """
    query = match_any_of(*clauses) if clauses else MATCH_NONE
    return build_search_body(query, size, fields) | {"post_filter": where}


def _build_lexical_clauses(plan: SearchPlan) -> list[Json]:
    clauses = plan.build_term_clauses("terms")
    if plan.query.keywords and clauses:
        party_match = {"query": plan.query.keywords, "boost": PARTY_BOOST / len(clauses)}
        clauses.append({"match": {"parties.words": party_match}})
    return clauses


def _build_case_body(plan: SearchPlan, query: Json, size: int) -> Json:
    return build_search_body(query, size, []) | build_record_options(plan.generation)
