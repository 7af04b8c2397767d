"""Evaluation of alternative weights on scores that were fetched once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from precedentes_core.errors import InvalidInput, get_registered
from precedentes_core.fitted import normalize_rows
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.vector_codec import quantize_rows
from search.evaluation.runs import BenchmarkContext, BenchmarkRun, reweight_ranking
from search.plan import CITATION_SIGNALS
from search.profiles import BUILT_IN_PROFILES, Profile
from search.ranking import Ranking
from search.request import Options
from search.signals import SIGNALS
from search.text_lengths import classify_text_length

Weights = dict[str, float]

LONG_TEXT_SIGNALS = ("passage_bm25", "passage_lsa", *CITATION_SIGNALS)


@dataclass(frozen=True, slots=True)
class Trial:
    """The cached candidates and scores of a benchmark's queries.

    Results are exact for any weights that enable the same signals, because only that determines the
    candidates.
    """

    context: BenchmarkContext
    fetched: dict[str, Ranking]  # vectors are quantized to bytes, as in the index, to save memory

    @classmethod
    def from_benchmark(
        cls, context: BenchmarkContext, options: Options, progress: Progress = ignore_progress
    ) -> Self:
        """Run every query of `context` with `options`, and cache the rankings."""
        return cls(
            context,
            {name: _quantize_vectors(ranking) for name, ranking in context.iter_rankings(options, progress)},
        )

    def rank_hits(self, query: str, weights: Mapping[str, float]) -> list[str]:
        """Return the hit keys of `query`, ranked with `weights`."""
        return list(
            self.context.get_hit_positions(
                reweight_ranking(_dequantize_vectors(self.fetched[query]), weights)
            )
        )

    def run_queries(self, weights: Mapping[str, float]) -> BenchmarkRun:
        return {query: self.rank_hits(query, weights) for query in self.fetched}


def list_available_signals(generation: Generation) -> list[str]:
    return [name for name, signal in SIGNALS.items() if signal.is_available(generation)]


def list_tunable_signals(generation: Generation, profile: Profile) -> list[str]:
    """Return the signals that tuning `profile` enables by default.

    Passage and citation signals add requests to every search, so a collection of short texts gets only those
    that `profile` already has.
    """
    omitted = LONG_TEXT_SIGNALS if classify_text_length(generation) == "short" else ()
    return [
        name for name in list_available_signals(generation) if name in profile.weights or name not in omitted
    ]


def list_default_profiles(generation: Generation) -> list[str]:
    """Return the built-in profiles that the searches of `generation` choose from."""
    return ["point", "report"] if classify_text_length(generation) == "long" else ["case", "keywords"]


def filter_usable_weights(generation: Generation, weights: Mapping[str, float]) -> Weights:
    """Return `weights` without the signals that are disabled or that `generation` lacks."""
    for name in weights:
        get_registered(SIGNALS, name, kind="signal")
    usable_weights = {name: weights[name] for name in list_available_signals(generation) if weights.get(name)}
    if not any(SIGNALS[name].score for name in usable_weights):
        raise InvalidInput(
            "no_weighted_signal",
            "No usable signal has a weight. Set one, for example for `bm25` or `encoder`.",
        )
    return usable_weights


def build_trial_options(profile: str, weights: Mapping[str, float], fusion: str | None = None) -> Options:
    """Return search options that use `weights` and disable every other signal."""
    return Options(profile=profile, weights=dict.fromkeys(SIGNALS, 0.0) | dict(weights), fusion=fusion)


def select_profile_queries(context: BenchmarkContext, profile: str) -> BenchmarkContext:
    """Return `context` with only the queries that `profile` applies to.

    A built-in profile applies to its own kind of query. Any other profile is requested by name, so it applies
    to every query.
    """
    return context.select_queries(
        [n for n, q in context.queries.items() if profile == q.profile or profile not in BUILT_IN_PROFILES]
    )


def _quantize_vectors(ranking: Ranking) -> Ranking:
    vectors = {space: quantize_rows(rows) for space, rows in ranking.candidates.vectors.items()}
    return replace(ranking, candidates=replace(ranking.candidates, vectors=vectors))  # type: ignore[arg-type]


def _dequantize_vectors(ranking: Ranking) -> Ranking:
    vectors = {
        space: normalize_rows(rows.astype(np.float32)) for space, rows in ranking.candidates.vectors.items()
    }
    return replace(ranking, candidates=replace(ranking.candidates, vectors=vectors))
