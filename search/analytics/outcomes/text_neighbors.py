"""Retrieval of precedents by their text, in collections of short texts and of full-length rulings."""

import numpy as np

from precedentes_core.fitted import WEAK_MATCH_THRESHOLD, Floats
from precedentes_core.stores import cases
from search.analytics.outcomes import intervals
from search.analytics.outcomes.neighbors import (
    MAX_FETCHED_CASES,
    Deduplicator,
    NeighborCase,
    PrecedentSelection,
    rewind_neighbors,
)
from search.analytics.outcomes.request import MIN_PRECEDENTS, OutcomeOptions
from search.analytics.outcomes.text_kernel import (
    compute_term_cosines,
    compute_term_coverage,
    compute_tfidf_cosines,
)
from search.context import SearchContext
from search.engine import rank_query
from search.query import Query
from search.request import Options

# Any two legal texts have a moderate calibrated similarity, so a case must also share terms with the target,
# unless it reaches the higher threshold.
MIN_SIMILARITY_WITH_COVERAGE = 0.42
MIN_TERM_COVERAGE = 0.15
MIN_SIMILARITY_WITHOUT_COVERAGE = 0.67
MIN_RELATIVE_SIMILARITY = 0.6  # excludes loosely similar cases when much closer ones exist

# For full-length rulings, of which the encoder reads too little to compare their facts.
MIN_CLOSE_TOPIC_COSINE = 0.3  # a tenth of random pairs reach it
MIN_TOPIC_COSINE = 0.1
# A decision on an offer is mostly about the negotiation, so its cosine with a case is lower.
MIN_CLOSE_OFFER_COSINE = 0.2
MIN_OFFER_COSINE = 0.01
EXTRA_FETCHED_RULINGS = 40  # beyond the number of precedents requested
MIN_EFFECTIVE_RULINGS = 5


def find_short_neighbors(
    context: SearchContext, query: Query, options: OutcomeOptions, deduplicate: Deduplicator
) -> PrecedentSelection:
    """Return the cases nearest to `query` by the encoder and by their sets of terms."""
    ids, cosines = _rank_candidates(context, query, options)
    records = cases.fetch_encoded_cases(context.scope, context.generation, ids[:MAX_FETCHED_CASES])
    if not records:
        return PrecedentSelection([])
    positions = {case_id: position for position, case_id in enumerate(ids)}
    cosines = {
        name: values[[positions[record.case.id] for record in records]] for name, values in cosines.items()
    }
    models, texts = context.models.get_fitted_models(), [record.terms for record in records]
    calibrated_similarity = models.calibrate_similarity(cosines["encoder"])
    similarity = np.clip(
        (cosines.get("whitened", calibrated_similarity) + compute_term_cosines(query.terms, texts)) / 2, 0, 1
    )
    term_coverage = compute_term_coverage(query.terms, texts, models.terms.get_idf)
    neighbors = [
        NeighborCase(
            records[index].case,
            float(similarity[index]),
            float(calibrated_similarity[index]),
            texts[index],
            float(term_coverage[index]),
        )
        for index in np.argsort(-similarity, kind="stable")
    ]
    neighbors = rewind_neighbors(context, neighbors, options)
    return PrecedentSelection(_select_similar(neighbors, deduplicate), deduplicate(neighbors))


def find_long_neighbors(
    context: SearchContext,
    query: Query,
    options: OutcomeOptions,
    deduplicate: Deduplicator,
    *,
    settlements: bool,
) -> PrecedentSelection:
    """Return the rulings nearest to `query` by LSA, in order of similarity times recency.

    The similarity of a judgment is then its TF-IDF cosine. With `settlements`, it is (1 + LSA cosine) / 2.
    No regression is fitted on rulings: their wording states the result, which that of a new case does not.
    """
    ids, cosines = _rank_candidates(context, query, options)
    calibrated = context.models.get_fitted_models().calibrate_similarity(cosines["encoder"])
    min_cosine = MIN_OFFER_COSINE if settlements else MIN_TOPIC_COSINE
    close_cosine = MIN_CLOSE_OFFER_COSINE if settlements else MIN_CLOSE_TOPIC_COSINE
    topic_cosines = np.where(calibrated >= WEAK_MATCH_THRESHOLD, cosines["lsa"], 0)
    positions = {
        ids[position]: position
        for position in np.argsort(-topic_cosines, kind="stable")[: options.wanted + EXTRA_FETCHED_RULINGS]
        if topic_cosines[position] >= min_cosine
    }
    records = cases.fetch_encoded_cases(context.scope, context.generation, list(positions))
    rows = [positions[record.case.id] for record in records]
    vocabulary = context.models.get_fitted_models().terms
    texts = [record.terms for record in records]
    similarities = (
        (1 + topic_cosines[rows]) / 2
        if settlements
        else compute_tfidf_cosines(query.terms, texts, vocabulary)
    )
    recencies = intervals.compute_recencies([record.case.date for record in records])
    neighbors = [
        NeighborCase(record.case, min(float(similarity), 1), float(calibrated[row]), recency=float(recency))
        for record, row, similarity, recency in zip(records, rows, similarities, recencies, strict=True)
        if similarity > 0
    ]
    neighbors.sort(key=lambda neighbor: -neighbor.similarity * neighbor.recency)
    neighbors = rewind_neighbors(context, neighbors, options)
    close_matches = deduplicate([n for n in neighbors if topic_cosines[positions[n.case.id]] >= close_cosine])
    precedents = deduplicate(neighbors) if len(close_matches) >= MIN_PRECEDENTS else close_matches
    return PrecedentSelection(precedents, min_effective_cases=MIN_EFFECTIVE_RULINGS)


def _rank_candidates(
    context: SearchContext, query: Query, options: OutcomeOptions
) -> tuple[list[str], dict[str, Floats]]:
    """Return the ids that search ranks for `query`, and their cosines with it in each space."""
    # The profiles for long texts favour the most cited rulings, whose facts need not be similar.
    profile = "keywords" if query.profile == "keywords" else "case"
    ranking = rank_query(context, query, Options(filters=options.filters, profile=profile))
    spaces = ranking.candidates.vectors
    return ranking.ids, {
        name: space[ranking.order] @ query.vectors[name][0] for name, space in spaces.items()
    }


def _select_similar(neighbors: list[NeighborCase], deduplicate: Deduplicator) -> list[NeighborCase]:
    """Return the `neighbors` that are similar enough to be precedents.

    At least `MIN_PRECEDENTS` must reach a calibrated similarity threshold, which is the same for every
    collection. If they do, the cases that are nearly as similar are included too.
    """
    candidates = [
        n for n in neighbors if n.calibrated_similarity >= WEAK_MATCH_THRESHOLD and n.similarity > 0
    ]
    close_matches = deduplicate(
        [n for n in candidates if n.calibrated_similarity >= _get_similarity_threshold(n.term_coverage)]
    )
    if len(close_matches) < MIN_PRECEDENTS:
        return close_matches
    min_similarity = MIN_RELATIVE_SIMILARITY * close_matches[MIN_PRECEDENTS - 1].similarity
    return deduplicate([n for n in candidates if n.similarity >= min_similarity])


def _get_similarity_threshold(term_coverage: float) -> float:
    return (
        MIN_SIMILARITY_WITH_COVERAGE
        if term_coverage >= MIN_TERM_COVERAGE
        else MIN_SIMILARITY_WITHOUT_COVERAGE
    )
