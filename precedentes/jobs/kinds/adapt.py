"""Job that fine-tunes the encoder, and adopts it only if the whole ranking improves significantly."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from indexer.adaptation import adapt_encoder
from indexer.maintenance import refit
from precedentes.jobs.kinds import refit as refit_job
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.fitted import Floats
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog, index_admin
from precedentes_core.stores.generations import Generation, delete_adapted_encoder, resolve_encoder_model
from search.evaluation import judgements, runs, statistics
from search.evaluation.benchmark import Benchmark, QuerySpec
from search.evaluation.metrics import DEFAULT_METRIC, GradedRankings, compute_metric
from search.evaluation.qrels import read_beir
from search.evaluation.silver.provisions import build_provision_dataset
from search.request import Options

MAX_TRAINING_TEXTS = 50_000
MAX_SILVER_CASES = 5000
MIN_QUERY_COUNT, MAX_QUERY_COUNT = 30, 1000


@dataclass(frozen=True, slots=True)
class AdoptionDecision:
    adopted: bool
    p_value: float


def run(collection: str, progress: Progress, seconds: float, labels: str | None = None) -> dict[str, Any]:
    """Train the encoder for `seconds`, compare it with the current one, and return the measurements.

    `labels` is a BEIR directory about this collection, of which the train split is used.
    """
    scope = Scope(collection, unrestricted=True)
    benchmark, options = _select_benchmark(scope, labels)
    # validates the labels before training
    runs.prepare_benchmark(scope, benchmark.sample_queries(MIN_QUERY_COUNT))
    old_generation = _refit_if_outdated(collection, progress)
    encoder_directory = Path(resolve_encoder_model(collection, secrets.token_hex(4)))
    texts = [
        record.case.normalized_text for record in refit.sample_records(old_generation, MAX_TRAINING_TEXTS)
    ]
    adapt_encoder(
        get_settings().encoder,
        texts,
        encoder_directory,
        seconds,
        lambda done: progress(Message("stage_training", "Training"), done),
    )
    new_generation = None
    try:
        new_generation = refit.build_next_generation(collection, progress, encoder_directory.name)
        before, after = (
            _evaluate_generation(scope, generation, benchmark, options, progress)
            for generation in (old_generation, new_generation)
        )
        decision = decide_adoption(before, after)
        if decision.adopted:
            refit.activate_generation(new_generation)
            refit_job.reindex_recent_sources(catalog.load_collection(collection))
    finally:
        if catalog.load_collection(collection).current.adapted != encoder_directory.name:
            if new_generation:
                refit.abandon_generation(new_generation)
            delete_adapted_encoder(collection, encoder_directory.name)
    return {
        "adopted": decision.adopted,
        "labels": benchmark.name,
        "metric": DEFAULT_METRIC,
        "before": before.mean(),
        "after": after.mean(),
        "p_value": decision.p_value,
        "queries": len(after),
    }


def decide_adoption(before: Floats, after: Floats) -> AdoptionDecision:
    """Adopt the new encoder only if its per-query scores `after` significantly exceed `before`."""
    comparison = statistics.compare_to_baseline(after, before)
    return AdoptionDecision(
        adopted=comparison.gain > 0 and comparison.significant, p_value=comparison.p_value
    )


def _refit_if_outdated(collection: str, progress: Progress) -> Generation:
    """Refit the collection if its size has changed since the last fit, and return its generation.

    Otherwise the gain from the accompanying refit would be attributed to the new encoder.
    """
    current = catalog.load_collection(collection).current
    if index_admin.count_cases(current) != current.fitted_on:
        refit_job.run(collection, progress)
    return catalog.load_collection(collection).current


def _select_benchmark(scope: Scope, labels: str | None) -> tuple[Benchmark, Options]:
    """Return the benchmark on which to compare encoders, and its search options.

    In order of preference it uses `labels`, the court's judgments, or cases that violate the same provision.
    """
    labeled_benchmark = (
        read_beir(Path(labels), "train")
        if labels
        else judgements.filter_answerable_queries(judgements.load_benchmark(scope))
    )
    if labels or len(labeled_benchmark.questions) >= MIN_QUERY_COUNT:
        return labeled_benchmark.sample_queries(MAX_QUERY_COUNT), Options()
    try:
        qrels = build_provision_dataset(scope, MAX_SILVER_CASES).qrels
    except InvalidInput:
        qrels = {}
    if len(qrels) < MIN_QUERY_COUNT:
        raise InvalidInput(
            "adaptation_too_few_queries",
            "Comparing encoders requires {min_count} judged queries. See `gold`.",
            min_count=MIN_QUERY_COUNT,
        )
    silver = Benchmark("Shared broken provisions", {q: QuerySpec(like=q) for q in qrels}, qrels, {}, False)
    return silver.sample_queries(MAX_QUERY_COUNT), Options(weights={"norms": 0})


def _evaluate_generation(
    scope: Scope, generation: Generation, benchmark: Benchmark, options: Options, progress: Progress
) -> Floats:
    """Return the default metric of `generation` for each query of `benchmark`."""
    benchmark_context = runs.prepare_benchmark(scope, benchmark, progress, generation)
    rankings_by_query, grades = benchmark_context.run_queries(options, progress), benchmark.get_labels()
    rankings = [rankings_by_query.get(query, []) for query in benchmark.questions]
    return compute_metric(
        DEFAULT_METRIC,
        GradedRankings.from_rankings(rankings, [grades[query] for query in benchmark.questions]),
    )
