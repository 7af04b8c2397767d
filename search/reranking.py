"""Reranking of the top hits with a cross-encoder."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS
from precedentes_core.domain.passages import Span
from precedentes_core.encoding import load_reranker
from precedentes_core.legal.names import anonymize_text
from precedentes_core.stores import cases
from search.context import SearchContext
from search.query import Query
from search.ranking import DIVERSITY, Ranking, sort_ranking, sum_contributions
from search.scoring import compute_rerank_contribution

_readiness_check: Callable[[], None] | None = None


def set_readiness_check(check: Callable[[], None] | None) -> None:
    """Register `check`, which raises while the reranker has no export.

    A server registers one. Without it, as in a command, the first `rerank_top_hits` call exports the model
    and waits.
    """
    global _readiness_check
    _readiness_check = check


def rerank_top_hits(context: SearchContext, query: Query, ranking: Ranking) -> Ranking:
    """Return `ranking` with its top `rerank_depth` hits rescored by the cross-encoder."""
    if _readiness_check:
        _readiness_check()
    ids = ranking.candidates.ids
    cases_by_id = cases.fetch_cases(
        context.scope, context.generation, ranking.ids[: ranking.profile.rerank_depth]
    )
    reranked_positions = [
        position for position in ranking.order[: ranking.profile.rerank_depth] if ids[position] in cases_by_id
    ]
    if not reranked_positions:
        return ranking
    logits = np.full(len(ids), np.nan)
    texts = [
        _select_text(cases_by_id[ids[position]], ranking.list_passage_spans(position))
        for position in reranked_positions
    ]
    logits[reranked_positions] = load_reranker(context.reranker_name).score_texts(
        query.text[:MAX_ENCODED_CHARACTERS], texts
    )
    contributions = {
        name: contribution for name, contribution in ranking.contributions.items() if name != DIVERSITY
    }
    fused = sum_contributions(contributions, ranking.candidates)
    contributions["rerank"] = compute_rerank_contribution(logits, fused, ranking.profile.logit_worth)
    return sort_ranking(
        replace(ranking, raw_scores=ranking.raw_scores | {"rerank": logits}, contributions=contributions)
    )


def _select_text(case: Case, passage_spans: Sequence[Span]) -> str:
    """Return the passages that `case` was ranked by or, if it has none, its whole text."""
    passages = "\n".join(case.text[start:end] for start, end in passage_spans)
    return anonymize_text(passages, case.parties) if passages else case.normalized_text
