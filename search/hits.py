"""Construction of a page of hits from a ranking."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

from precedentes_core.domain.cases import Case
from precedentes_core.domain.passages import Span
from precedentes_core.fitted import WEAK_MATCH_THRESHOLD, FittedModels
from precedentes_core.legal.tokens import extract_terms
from precedentes_core.stores import cases
from precedentes_core.stores.packed_cases import CaseWithTerms
from search.citations import fetch_link_fields
from search.context import SearchContext
from search.passages import PassageSelector
from search.query import Query
from search.ranking import Ranking, sum_contributions
from search.request import Options
from search.results import Hit
from search.text_lengths import classify_text_length
from search.views import build_norm_labels, get_view_fields

MAX_HIGHLIGHTED_TERMS = 24
# A case's stored terms omit names. Those in this many opening characters are read from its text.
CAPTION_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class _RankedCase:
    position: int  # among the candidates
    record: CaseWithTerms


def build_hits(context: SearchContext, query: Query, ranking: Ranking, options: Options) -> list[Hit]:
    """Fetch the page of `ranking` that `options` asks for, and return its hits."""
    if not (page := _fetch_page(context, ranking, options)):
        return []
    with ThreadPoolExecutor(1) as pool:
        page_cases = [entry.record.case for entry in page]
        link_fields = pool.submit(fetch_link_fields, context.scope, context.generation, page_cases)
        hit_fields = list(_iter_hit_fields(context, query, ranking, options, page))
    return [Hit(**fields, **links) for fields, links in zip(hit_fields, link_fields.result(), strict=True)]


def fetch_strong_cases(
    context: SearchContext, query: Query, ranking: Ranking, options: Options
) -> list[Case]:
    """Return the cases of the page that `options` asks for, except its weak hits."""
    models = context.models.get_fitted_models()
    return [
        entry.record.case
        for entry in _fetch_page(context, ranking, options)
        if not _is_weak(
            entry, _compute_similarity(entry.position, query, ranking, models), query, ranking, models
        )
    ]


def _fetch_page(context: SearchContext, ranking: Ranking, options: Options) -> list[_RankedCase]:
    """Return `options.top` cases from `options.offset` onward, in rank order.

    Cases that are out of date according to the source registry are skipped.
    """
    has_long_texts = classify_text_length(context.generation) != "short"

    def iter_cases() -> Iterator[_RankedCase]:
        for start in range(options.offset, len(ranking.order), options.top):
            positions = {ranking.candidates.ids[p]: p for p in ranking.order[start : start + options.top]}
            versions = {case_id: ranking.candidates.versions[p] for case_id, p in positions.items()}
            for record in cases.fetch_listed_cases(
                context.scope, context.generation, versions, has_long_texts=has_long_texts
            ):
                yield _RankedCase(positions[record.case.id], record)

    return list(islice(iter_cases(), options.top))


def _iter_hit_fields(
    context: SearchContext, query: Query, ranking: Ranking, options: Options, page: Sequence[_RankedCase]
) -> Iterator[dict[str, Any]]:
    """Yield the fields of each hit of `page`, except its links."""
    models, candidates = context.models.get_fitted_models(), ranking.candidates
    revoked, query_norms = frozenset(context.config.revoked_norms), frozenset(query.norms)
    term_weights = dict(islice(candidates.terms.boosts.items(), MAX_HIGHLIGHTED_TERMS))
    passage_selector = PassageSelector(context.models, query, term_weights, options.filters.section)
    scores = sum_contributions(ranking.contributions, candidates)
    for rank_number, entry in enumerate(page, options.offset + 1):
        position, case = entry.position, entry.record.case
        similarity = _compute_similarity(position, query, ranking, models)
        yield get_view_fields(case, revoked) | {
            "text": case.text if options.include_text else "",
            "text_length": len(case.text.rstrip()),
            "rank": rank_number,
            "score": scores[position],
            "signals": {name: contribution[position] for name, contribution in ranking.contributions.items()},
            "raw_scores": {
                name: raw[position]
                for name, raw in ranking.raw_scores.items()
                if name in ranking.contributions and math.isfinite(raw[position])
            },
            "closeness": similarity,
            "weak": _is_weak(entry, similarity, query, ranking, models),
            "passages": passage_selector.select_passages(case, ranking.list_passage_spans(position)),
            "shared_norms": build_norm_labels(key for key in case.norms if key in query_norms),
            "repeats": [candidates.ids[other] for other in ranking.near_duplicates.get(position, ())],
        }


def _compute_similarity(position: int, query: Query, ranking: Ranking, models: FittedModels) -> float:
    """Return the calibrated similarity of the candidate at `position`, which is 1 for an exact match."""
    candidates = ranking.candidates
    cosine = candidates.vectors["encoder"][position] @ query.vectors["encoder"][0]
    return 1.0 if candidates.exact[position] else float(models.calibrate_similarity(cosine))


def _is_weak(
    entry: _RankedCase, similarity: float, query: Query, ranking: Ranking, models: FittedModels
) -> bool:
    if similarity >= WEAK_MATCH_THRESHOLD:
        return False
    return not _has_query_terms(entry.record, ranking.list_passage_spans(entry.position), query, models)


def _has_query_terms(
    record: CaseWithTerms, passage_spans: Sequence[Span], query: Query, models: FittedModels
) -> bool:
    """Return whether a case matched the expression of `query`, has all its terms, or has most in a passage.

    Such a case is never a weak hit, however low its encoder similarity is.
    """
    if query.expression or not query.terms:
        return query.expression is not None
    text, idfs = record.case.text, {term: models.terms.get_idf(term) for term in set(query.terms)}
    passage_idfs = (
        math.fsum(map(idfs.__getitem__, idfs.keys() & extract_terms(text[start:end])))
        for start, end in passage_spans
    )
    if max(passage_idfs, default=0) > math.fsum(idfs.values()) / 2:
        return True
    case_terms = " ".join(["", record.terms, *extract_terms(text[:CAPTION_CHARACTERS]), ""])
    return all(f" {term} " in case_terms for term in idfs)
