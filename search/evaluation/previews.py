"""Previews of proposed weights on the court's judgments or citations, fast enough for interactive use."""

import time
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from pydantic import BaseModel, ConfigDict, Field

from precedentes_core.domain.scope import Scope
from precedentes_core.errors import get_registered
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from precedentes_core.stores import catalog
from precedentes_core.stores.user_data import build_kind_query, get_user_data
from search.collection_config import get_collection_config
from search.evaluation import judgements, profile_versions, regression_queries
from search.evaluation.benchmark import Benchmark
from search.evaluation.metrics import DEFAULT_METRIC, REPORTED_METRICS, normalize_metric_name
from search.evaluation.profile_versions import History
from search.evaluation.runs import BenchmarkContext, BenchmarkRun, prepare_benchmark
from search.evaluation.silver.citations import CitationGraph, build_citation_benchmark
from search.evaluation.statistics import Difference, compare_to_baseline
from search.evaluation.summary import compute_mean_metrics, compute_metric_by_query, compute_metric_values
from search.evaluation.trials import (
    Trial,
    build_trial_options,
    filter_usable_weights,
    list_default_profiles,
    select_profile_queries,
)
from search.fusion import FUSIONS
from search.request import Options, Weight

MAX_QUERIES = 150
MAX_CITATION_QUERIES = {"point": 100, "report": 40}  # by profile, which is also the kind of query
CACHE_TTL_SECONDS = 120  # the maximum delay before a preview includes new documents
LONG_TEXT_CACHE_TTL_SECONDS = 600  # their searches take several times longer


class Proposal(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    profile: str = Field("case", max_length=40, description="Gives the other settings, and the baseline.")
    weights: dict[str, Weight] = Field(description="By signal. An omitted signal is disabled.")
    fusion: str | None = Field(None, max_length=40, description="Default: the profile's.")
    metric: str = Field(DEFAULT_METRIC, max_length=40)


class Preview(WithWarnings):
    """With no labelled queries for this profile, the figures are empty."""

    queries: int
    metrics: dict[str, float] = Field({})
    metrics_before: dict[str, float] = Field({}, description="Of the profile as it is saved.")
    change: Difference | None = None
    warnings: list[Message] = Field([])


@dataclass(frozen=True, slots=True)
class _PreviewCacheKey:
    """Every input that the cached scores depend on."""

    scope: Scope
    name: str
    profile: str
    generation: str
    judgements: tuple[object, ...]
    period: int


def preview_proposal(scope: Scope, proposal: Proposal) -> Preview:
    """Return the metrics of `proposal` and of the saved profile on the judged queries."""
    metric = normalize_metric_name(proposal.metric)
    if (result := _run_proposal(scope, proposal)) is None:
        return Preview(queries=0)
    context, run, baseline_run = result
    benchmark, metric_names = context.benchmark, [metric, *REPORTED_METRICS]
    return Preview(
        queries=len(context.queries),
        metrics=compute_mean_metrics(run, benchmark.get_labels(), metric_names),
        metrics_before=compute_mean_metrics(baseline_run, benchmark.get_labels(), metric_names),
        change=compare_to_baseline(
            compute_metric_values(run, benchmark, metric),
            compute_metric_values(baseline_run, benchmark, metric),
        ),
        warnings=list(benchmark.warnings),
    )


def save_proposal(scope: Scope, name: str, proposal: Proposal, author: str, note: str) -> History:
    """Save `proposal` as a new version of the profile `name`, with its current metric value."""
    metric, result = normalize_metric_name(proposal.metric), _run_proposal(scope, proposal)
    base = get_collection_config(scope.collection).get_profile(proposal.profile)
    weights = filter_usable_weights(catalog.get_cached_collection(scope.collection).current, proposal.weights)
    profile = base.model_copy(update={"weights": weights, "fusion": proposal.fusion or base.fusion})
    if result is None:
        return profile_versions.save_profile(scope.collection, name, profile, author, note)
    context, run, _ = result
    return regression_queries.save_measured_profile(
        context, name, profile, author, note, metric, compute_metric_by_query(run, context.benchmark, metric)
    )


def _run_proposal(
    scope: Scope, proposal: Proposal
) -> tuple[BenchmarkContext, BenchmarkRun, BenchmarkRun] | None:
    """Return the benchmark context, the run of `proposal` and the baseline run.

    Return None if the profile has no judged queries.
    """
    generation, user_data = (
        catalog.get_cached_collection(scope.collection).current,
        get_user_data(scope.collection),
    )
    weights = filter_usable_weights(generation, proposal.weights)
    if proposal.fusion:
        get_registered(FUSIONS, proposal.fusion, kind="fusion")
    newest = user_data.find_rows(build_kind_query(judgements.KIND), size=1, sort=[{"created_at": "desc"}])
    ttl_seconds = (
        LONG_TEXT_CACHE_TTL_SECONDS if proposal.profile in MAX_CITATION_QUERIES else CACHE_TTL_SECONDS
    )
    cache_key = _PreviewCacheKey(
        scope,
        proposal.profile,
        get_collection_config(scope.collection).get_profile(proposal.profile).model_dump_json(),
        generation.uid,
        (user_data.count_rows(build_kind_query(judgements.KIND)), *(record.created_at for record in newest)),
        int(time.monotonic() // ttl_seconds),
    )
    if (baseline := _run_baseline(cache_key)) is None:
        return None
    return (
        baseline[0],
        _fetch_trial(cache_key, tuple(weights), proposal.fusion).run_queries(weights),
        baseline[1],
    )


@lru_cache(maxsize=4)
def _run_baseline(cache_key: _PreviewCacheKey) -> tuple[BenchmarkContext, BenchmarkRun] | None:
    """Return the profile's queries and the run of its saved version, or None if it has none.

    The queries are the judged ones or, failing that, a sample of the citation labels.
    """
    scope, name = cache_key.scope, cache_key.name
    for load_benchmark in (_load_judged_benchmark, _load_citation_benchmark):
        if (benchmark := load_benchmark(scope, name)).questions:
            context = select_profile_queries(prepare_benchmark(scope, benchmark), name)
            if context.queries:
                return context, context.run_queries(Options(profile=name))
    return None


def _load_judged_benchmark(scope: Scope, profile: str) -> Benchmark:
    return judgements.filter_answerable_queries(judgements.load_benchmark(scope)).sample_queries(MAX_QUERIES)


def _load_citation_benchmark(scope: Scope, profile: str) -> Benchmark:
    """Return a sample of the citation labels of the kind that `profile` serves, which may be empty."""
    queries = []
    generation = catalog.get_cached_collection(scope.collection).current
    if (max_count := MAX_CITATION_QUERIES.get(profile)) and profile in list_default_profiles(generation):
        graph = CitationGraph.from_collection(scope)
        all_queries = (
            query for ruling in graph.list_citing_rulings() for query in graph.iter_queries(ruling)
        )
        queries = list(islice((query for query in all_queries if query.kind == profile), max_count))
    return build_citation_benchmark(f"Citations of {scope.collection}", queries).add_warning(
        Message(
            "preview_uses_citations",
            "This profile has no judged queries, so it is measured on a sample of the votes' citations.",
        )
    )


@lru_cache(maxsize=4)
def _fetch_trial(cache_key: _PreviewCacheKey, signals: tuple[str, ...], fusion: str | None) -> Trial:
    baseline = _run_baseline(cache_key)
    assert baseline
    return Trial.from_benchmark(
        baseline[0], build_trial_options(cache_key.name, dict.fromkeys(signals, 1.0), fusion)
    )
