"""Detection of very similar cases with different outcomes or very different fines."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched, islice, takewhile

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from precedentes_core.domain.cases import Case
from precedentes_core.domain.deduplication import drop_redundant_rulings
from precedentes_core.domain.scope import Scope
from precedentes_core.fitted.arrays import Floats
from precedentes_core.groups.vectors import build_ids_query, extract_vectors, scan_doc_values
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_processes
from search.analytics.groups.conduct import ConductProfile, is_same_conduct
from search.analytics.groups.divergence_bounds import (
    COSINE_TOLERANCE,
    SIMILARITY_POWER,
    compute_max_similarities,
    iter_similar_pairs,
    iter_similarity_bounds,
)
from search.analytics.groups.divergence_gaps import (
    REASONS,
    OutcomeColumns,
    Reason,
    load_severity_scales,
    select_nearest_results,
)
from search.analytics.groups.request import build_case_filter
from search.analytics.groups.summaries import CaseLine
from search.analytics.outcomes.matter_records import MatterRecords, iter_case_records
from search.analytics.outcomes.party_results import PartyResult, is_judged, value_result
from search.analytics.outcomes.prices import load_price_index
from search.request import Filters

MAX_COMPARED_CASES = 10_000  # every pair of them is compared
PAIR_BATCH_SIZE = 50
PARTNERS_PER_CASE = 5
TRUNCATION_WARNING = Message(
    "divergences_truncated",
    "Only the latest decided cases were compared. Choose a group or a period to see the rest.",
)

_CANDIDATE_DTYPE = np.dtype([("row", int), ("partner", int), ("score", float)])


class Inquiry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    filters: Filters = Field(Filters(), description="Which cases are compared.")
    top: int = Field(20, ge=1, le=500)
    reasons: tuple[Reason, ...] = Field(REASONS, min_length=1, max_length=3, description="What must differ.")
    least_similarity: float = Field(0.8, ge=0.1, le=1, description="The minimum cosine similarity.")
    least_ratio: float = Field(2, gt=1, le=1e6, description="Between the larger fine and the smaller.")


class Pair(BaseModel):
    cases: tuple[CaseLine, CaseLine] = Field(description="The earlier first.")
    results: tuple[PartyResult, PartyResult] = Field(description="The nearest ones, in the same order.")
    reason: Reason
    similarity: float
    ratio: float | None = Field(description="Between their `amount_used`, where that is the reason.")
    score: float = Field(description="The strength of the divergence, from 0 to 1.")


class Divergences(WithWarnings):
    pairs: list[Pair] = Field(description="Highest score first. A case, or two matters, are listed once.")
    compared: int
    decided: int = Field(
        description="Cases that pass the filters, with a mixed outcome or one on the merits."
    )
    warnings: list[Message]


@dataclass(frozen=True, slots=True)
class CandidatePair:
    """Two similar cases, by row index, with their divergence score and its reason."""

    score: float
    rows: tuple[int, int]
    similarity: float
    reason: Reason


PairVerifier = Callable[[Sequence[CandidatePair]], Iterable[CandidatePair]]


def find_divergences(scope: Scope, options: Inquiry) -> Divergences:
    """Return the most divergent pairs among the decided cases that match `options`."""
    generation = catalog.get_cached_collection(scope.collection).current
    query = _build_decided_query(build_case_filter(scope, options.filters))
    decided_count = opensearch.count_documents(generation.index, query)
    compared_query = _restrict_to_latest(generation, query, decided_count)
    compared = _ComparedCases(scope, generation, compared_query)
    # Reading a case costs more than comparing it, so less similar cases are read only if pairs are lacking.
    for min_similarity, min_score in iter_similarity_bounds(options.least_similarity):
        pairs = compared.list_pairs(
            options.model_copy(update={"least_similarity": min_similarity}), min_score
        )
        if len(pairs) == options.top:
            break
    warnings = [TRUNCATION_WARNING] if decided_count > MAX_COMPARED_CASES else []
    return Divergences(pairs=pairs, compared=compared.case_count, decided=decided_count, warnings=warnings)


def find_pairs(
    vectors: Floats,
    outcomes: OutcomeColumns,
    options: Inquiry,
    verify: PairVerifier = lambda batch: batch,
    min_score: float = 0,
) -> Iterator[CandidatePair]:
    """Yield divergent pairs in descending order of score, with each case and each two matters in one at most.

    Otherwise one outlier ruling would fill the list with every case that it differs from. `verify` filters a
    batch of candidates. The cases of a rejected pair remain available for other pairs.
    """
    used_rows: set[int] = set()
    paired_matters: set[frozenset[int]] = set()
    ranked = takewhile(lambda pair: pair.score >= min_score, _rank_candidates(vectors, outcomes, options))
    candidates = (f for f in ranked if used_rows.isdisjoint(f.rows))
    for batch in batched(candidates, PAIR_BATCH_SIZE, strict=False):
        for candidate in verify(batch):
            matter_codes = frozenset(outcomes.processes[list(candidate.rows)].tolist())
            if used_rows.isdisjoint(candidate.rows) and matter_codes not in paired_matters:
                paired_matters.add(matter_codes)
                used_rows.update(candidate.rows)
                yield candidate


def _rank_candidates(vectors: Floats, outcomes: OutcomeColumns, options: Inquiry) -> Iterator[CandidatePair]:
    """Yield each case's PARTNERS_PER_CASE best pairs, in descending order of score."""
    kept, thresholds = np.empty(0, _CANDIDATE_DTYPE), np.zeros(len(vectors))
    for first_rows, second_rows, similarities in iter_similar_pairs(vectors, options.least_similarity):
        scores = (
            outcomes.compute_gaps(first_rows, second_rows, options.reasons, options.least_ratio).max(axis=0)
            * similarities**SIMILARITY_POWER
        )
        for rows, partners in ((first_rows, second_rows), (second_rows, first_rows)):
            improves = scores > thresholds[rows]
            columns = [column[improves] for column in (rows, partners, scores)]
            kept = np.concatenate([kept, np.rec.fromarrays(columns, dtype=_CANDIDATE_DTYPE)])
        kept = kept[np.lexsort((-kept["score"], kept["row"]))]
        ranks = np.arange(len(kept)) - np.searchsorted(kept["row"], kept["row"])
        last = kept[ranks == PARTNERS_PER_CASE - 1]
        thresholds[last["row"]] = last["score"]
        kept = kept[ranks < PARTNERS_PER_CASE]
    kept = kept[np.argsort(-kept["score"], kind="stable")]
    reasons = outcomes.compute_gaps(
        kept["row"], kept["partner"], options.reasons, options.least_ratio
    ).argmax(axis=0)
    for (row, partner, score), reason in zip(kept.tolist(), reasons, strict=True):
        yield CandidatePair(
            score, (row, partner), min(float(vectors[row] @ vectors[partner]), 1), REASONS[reason]
        )


def _build_decided_query(*filters: Json) -> Json:
    return match_all_of(*filters, {"terms": {"outcome": ["mixed", *load_severity_scales()]}})


class _ComparedCases:
    """The cases that match a query, whose records and texts are loaded on demand, once for each matter."""

    def __init__(self, scope: Scope, generation: Generation, query: Json) -> None:
        self._scope, self._generation, self._query = scope, generation, query
        values = [v for page in scan_doc_values(generation, query, ["features", "family"]) for v in page]
        self.case_count = len(values)
        self._ids, self._families = ([v[field][0] for v in values] for field in ("id", "family"))
        self._vectors = extract_vectors(generation, values)
        self._max_similarities = compute_max_similarities(self._vectors, self._families)
        self._prices = load_price_index(scope.collection)
        self._records: dict[str, Case] = {}
        self._results: dict[str, list[PartyResult]] = {}
        self._loaded_families: set[str] = set()
        self._profiles: dict[str, ConductProfile] = {}

    def list_pairs(self, options: Inquiry, min_score: float) -> list[Pair]:
        """Return the best `options.top` pairs whose score is at least `min_score`."""
        indexes = np.flatnonzero(
            self._max_similarities >= options.least_similarity - COSINE_TOLERANCE
        ).tolist()
        self._load_records({self._families[i] for i in indexes if self._ids[i] not in self._records})
        indexes = [index for index in indexes if self._ids[index] in self._records]
        rows = [self._records[self._ids[index]] for index in indexes]
        columns = OutcomeColumns.from_results([c.family for c in rows], [self._results[c.id] for c in rows])
        verify = partial(self._verify_pairs, rows)
        matches = find_pairs(self._vectors[indexes], columns, options, verify, min_score)
        return [self._build_pair(rows, candidate) for candidate in islice(matches, options.top)]

    def _load_records(self, matter_keys: set[str]) -> None:
        if matter_keys:
            query = match_all_of(self._query, match_processes(matter_keys))
            records = list(iter_case_records(self._generation, query))
            matters = MatterRecords(records)
            for case in records:
                self._records[case.id] = case
                self._results[case.id] = [value_result(r, self._prices) for r in matters.list_results(case)]

    def _verify_pairs(self, rows: Sequence[Case], batch: Sequence[CandidatePair]) -> Iterator[CandidatePair]:
        self._load_processes({rows[row].family for candidate in batch for row in candidate.rows})
        for candidate in batch:
            one, other = (self._profiles.get(rows[row].id) for row in candidate.rows)
            if one and other and is_same_conduct(one, other):
                yield candidate

    def _build_pair(self, rows: Sequence[Case], candidate: CandidatePair) -> Pair:
        first, second = sorted(
            (rows[row] for row in candidate.rows), key=lambda c: c.date or datetime.date.max
        )
        results = select_nearest_results(self._results[first.id], self._results[second.id], candidate.reason)
        lower, higher = sorted(result.amount_used or 0 for result in results)
        return Pair(
            cases=(CaseLine.from_case(first), CaseLine.from_case(second)),
            results=results,
            reason=candidate.reason,
            similarity=candidate.similarity,
            ratio=higher / lower if candidate.reason == "amount" else None,
            score=candidate.score,
        )

    def _load_processes(self, process_keys: set[str]) -> None:
        """Load the decided cases of the `process_keys` that are not loaded yet.

        Rulings are similar because of their template, so one counts only if no infraction of its process
        does.
        """
        if not (missing := process_keys - self._loaded_families):
            return
        self._loaded_families |= missing
        query = _build_decided_query(build_case_filter(self._scope), match_processes(missing))
        ids = [values["id"][0] for page in scan_doc_values(self._generation, query) for values in page]
        records = {r.case.id: r for r in cases.fetch_encoded_cases(self._scope, self._generation, ids)}
        get_idf = ModelBundle(self._generation).get_fitted_models().terms.get_idf
        for case in drop_redundant_rulings(
            [record.case for record in records.values() if is_judged(record.case)]
        ):
            self._profiles[case.id] = ConductProfile.from_record(records[case.id], get_idf)


def _restrict_to_latest(generation: Generation, query: Json, count: int) -> Json:
    """Return `query` restricted to its `MAX_COMPARED_CASES` most recent matches."""
    if count <= MAX_COMPARED_CASES:
        return query
    body = {
        "query": query,
        "size": MAX_COMPARED_CASES,
        "sort": [{"date": "desc"}, "id"],
        "stored_fields": "_none_",
        "docvalue_fields": ["id"],
    }
    return build_ids_query(
        [hit["fields"]["id"][0] for hit in opensearch.search_index(generation.index, body)["hits"]["hits"]],
        query,
    )
