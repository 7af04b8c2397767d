"""The registry of ranking signals.

The API, the tuner and the documentation take their choices from it.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from precedentes_core.fitted import FittedModels, Floats
from precedentes_core.fitted.models import PASSAGE_SPACE
from precedentes_core.stores.generations import Generation
from search.candidates import Candidates
from search.citation_scores import compute_votes
from search.fusion import fuse_scores, normalize_scores
from search.plan import CITATION_SIGNALS, SearchPlan
from search.scoring import compute_date_similarity, compute_norm_overlap

# A scorer returns None when the signal does not apply to the query.
Scorer = Callable[[SearchPlan, Candidates, FittedModels], Floats | None]

_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True, slots=True)
class Signal:
    """One ranking signal: its description and its scoring function."""

    description: str
    score: Scorer | None = None  # None for a second-stage signal, which uses the other signals' scores
    space: str | None = None  # the fitted vector space that it needs
    reads_whole_case: bool = False  # a section filter cannot limit it, and so disables it
    passage_signal: str | None = None  # the signal that then gets its weight

    def is_available(self, generation: Generation) -> bool:
        return self.space is None or self.space in generation.dimensions


def _define_vector_signal(description: str, space: str, passage_signal: str | None = None) -> Signal:
    def compute_cosines(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
        vectors = plan.query.vectors
        has_vector = space in vectors and vectors[space].any()
        return candidates.vectors[space] @ vectors[space][0] if has_vector else None

    return Signal(description, compute_cosines, space, reads_whole_case=True, passage_signal=passage_signal)


def _make_passage_scorer(name: str) -> Scorer:
    def get_passage_scores(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
        return candidates.passages[name].scores if name in candidates.passages else None

    return get_passage_scores


def _score_votes(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
    if candidates.citations is None:
        return None
    weights = plan.profile.vote_weights
    text_scores = {
        name: scores
        for name, signal in SIGNALS.items()
        if name in weights and name not in CITATION_SIGNALS and signal.score
        if (scores := signal.score(plan, candidates, models)) is not None
    }
    fused = sum(fuse_scores(text_scores, weights, "zscore").values(), np.zeros(len(candidates.ids)))
    exponents = plan.profile.vote_sharpness * normalize_scores(fused, "zscore")
    return compute_votes(np.exp(exponents), candidates.days, candidates.citations)


def _score_citing_text(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
    citations = candidates.citations
    return citations.citing_scores if citations and citations.citing_scores.any() else None


def _score_authority(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
    citations = candidates.citations
    return np.log1p(citations.counts) if citations and citations.counts.any() else None


def _score_norms(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
    norms = plan.query.norms
    return compute_norm_overlap(norms, candidates.norms, models) if norms else None


def _score_date(plan: SearchPlan, candidates: Candidates, models: FittedModels) -> Floats | None:
    date = plan.query.date
    return compute_date_similarity(candidates.days - (date - _EPOCH).days) if date else None


SIGNALS: dict[str, Signal] = {
    "bm25": Signal(
        "Shared words, by BM25.",
        lambda plan, candidates, models: candidates.bm25,
        reads_whole_case=True,
        passage_signal="passage_bm25",
    ),
    "encoder": _define_vector_signal("Meaning, by the encoder as it comes.", "encoder"),
    "whitened": _define_vector_signal("The encoder, less what all the collection shares.", "whitened"),
    "lsa": _define_vector_signal(
        "Topics of the collection, by latent semantic analysis.", "lsa", "passage_lsa"
    ),
    "word2vec": _define_vector_signal("Words used alike in the collection.", "word2vec"),
    "assembly": _define_vector_signal("The assembly that was chosen in the lab.", "assembly"),
    "passage_bm25": Signal("Shared words in the best passage.", _make_passage_scorer("passage_bm25")),
    "passage_lsa": Signal(
        "Topics of the nearest passage.", _make_passage_scorer("passage_lsa"), PASSAGE_SPACE
    ),
    "cited_by_similar": Signal("Citations by the rulings that are most like the query.", _score_votes),
    "citing_text": Signal("Shared words in the text around a citation of it.", _score_citing_text),
    "authority": Signal("How many rulings cite it.", _score_authority),
    "norms": Signal("Cited norms in common, by rarity and depth.", _score_norms),
    "date": Signal("Nearness in date.", _score_date),
    "support": Signal("How well a candidate's nearest fellow candidates scored."),
    "feedback": Signal("Nearness to the top hits."),
}
