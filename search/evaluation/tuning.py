"""Tuning of a profile's weights, with cross-validation of the gain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from precedentes_core.domain.ids import compute_digest
from precedentes_core.errors import InvalidInput
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from precedentes_core.progress import Progress, ignore_progress
from search.context import load_search_context
from search.evaluation.coordinate_ascent import MIN_WEIGHT, LinearObjective, optimize_weights
from search.evaluation.metrics import REPORTED_METRICS
from search.evaluation.runs import BenchmarkContext, BenchmarkRun
from search.evaluation.statistics import Difference, compare_to_baseline
from search.evaluation.summary import (
    QueryFailure,
    compute_mean_metrics,
    compute_metric_by_query,
    compute_metric_values,
)
from search.evaluation.trials import (
    Trial,
    Weights,
    build_trial_options,
    filter_usable_weights,
    list_tunable_signals,
    select_profile_queries,
)
from search.profile_resolution import resolve_profile
from search.profiles import Profile
from search.request import Options

FOLD_COUNT = 5
MIN_SECONDARY_QUERIES = 30  # for `tune_profiles` to tune a profile other than the most common one


class TuningResult(WithWarnings):
    name: str = Field(description="The profile that was started from.")
    profile: Profile
    weights_before: Weights
    metric: str
    queries: int
    metrics: dict[str, float] = Field(description="What the search gives on these queries, once it is saved.")
    metrics_before: dict[str, float]
    cross_validated: float = Field(description="What to expect on other queries like them.")
    change: Difference = Field(description="From before to the cross-validated figure.")
    values: dict[str, float] = Field(exclude=True, description="`metric`, by query that did not fail.")
    failed: list[QueryFailure] = Field(description="Each counts as a search that found nothing.")
    warnings: list[Message]

    @property
    def is_significant_gain(self) -> bool:
        return self.change.significant and self.change.gain > 0


def tune_profiles(
    context: BenchmarkContext,
    metric: str,
    signals: Sequence[str] = (),
    fusion: str | None = None,
    progress: Progress = ignore_progress,
) -> list[TuningResult]:
    """Tune the most common profile among the queries, and each other one that has enough of them."""
    (first, _), *others = Counter(query.profile for query in context.queries.values()).most_common()
    names = [first, *(name for name, query_count in others if query_count >= MIN_SECONDARY_QUERIES)]
    results = []
    for name in names:
        # The first result also accounts for the queries that failed, or whose profile is not tuned.
        queries = [
            query_id
            for query_id, query in context.queries.items()
            if query.profile == name or (name == first and query.profile not in names)
        ]
        failed = context.failed if name == first else {}
        subset = replace(
            context,
            benchmark=context.benchmark.select_queries([*queries, *failed]),
            queries={query_id: context.queries[query_id] for query_id in queries},
            failed=failed,
        )
        results.append(tune_profile(subset, metric, name, signals, fusion, progress))
    return results


def tune_profile(
    context: BenchmarkContext,
    metric: str,
    name: str | None = None,
    signals: Sequence[str] = (),
    fusion: str | None = None,
    progress: Progress = ignore_progress,
) -> TuningResult:
    """Optimize the weights of the profile `name` for `metric`, and cross-validate the gain.

    `name` defaults to the most common profile among the queries, and `signals` to `list_tunable_signals`.
    A failed query counts as a search that found nothing, as in `evaluate_search`.
    """
    name = name or Counter(query.profile for query in context.queries.values()).most_common(1)[0][0]
    full_context, context = context, select_profile_queries(context, name)
    benchmark = full_context.benchmark.select_queries([*context.queries, *context.failed])
    search_context = load_search_context(context.scope, context.generation)
    _check_can_tune(context, name, search_context.weight_overrides)
    # The profile is saved, so it must not get the depth of one kind of query.
    plain_query = replace(next(iter(context.queries.values())), keywords=None, expression=None)
    original_profile = resolve_profile(search_context, plain_query, Options(profile=name))
    initial_weights = filter_usable_weights(
        context.generation,
        {
            signal: original_profile.weights.get(signal, MIN_WEIGHT)
            for signal in signals or list_tunable_signals(context.generation, original_profile)
        },
    )
    trial = Trial.from_benchmark(context, build_trial_options(name, initial_weights, fusion), progress)
    objective = LinearObjective.from_trial(trial, initial_weights)
    held_out = compute_metric_values(
        _run_cross_validation(trial, objective, initial_weights, metric, progress), benchmark, metric
    )
    weights = optimize_weights(objective, initial_weights, metric)
    run, run_before = trial.run_queries(weights), context.run_queries(Options(profile=name), progress)
    metric_names, other_query_count = (
        [metric, *REPORTED_METRICS],
        len(full_context.queries) - len(context.queries),
    )
    return TuningResult(
        name=name,
        profile=original_profile.model_copy(
            update={"weights": weights, "fusion": fusion or original_profile.fusion}
        ),
        weights_before=original_profile.weights,
        metric=metric,
        queries=len(benchmark.qrels),
        metrics=compute_mean_metrics(run, benchmark.get_labels(), metric_names),
        metrics_before=compute_mean_metrics(run_before, benchmark.get_labels(), metric_names),
        cross_validated=held_out.mean(),
        change=compare_to_baseline(held_out, compute_metric_values(run_before, benchmark, metric)),
        values=compute_metric_by_query(run, context.benchmark, metric),
        failed=[QueryFailure(query=query, reason=reason) for query, reason in context.failed.items()],
        warnings=[
            *context.benchmark.warnings,
            *(
                [
                    Message(
                        "queries_use_other_profile",
                        "{count:,} queries get another profile. Tune that one with --profile.",
                        count=other_query_count,
                    )
                ]
                if other_query_count
                else []
            ),
        ],
    )


def _check_can_tune(context: BenchmarkContext, name: str, weight_overrides: Mapping[str, float]) -> None:
    if weight_overrides:
        raise InvalidInput(
            "weights_overridden",
            "PRECEDENTES_WEIGHTS overrides every profile, a tuned one too. Unset it first.",
        )
    if len(context.queries) < FOLD_COUNT:
        raise InvalidInput(
            "tuning_too_few_queries",
            "Tuning needs at least {min_count} judged queries, and `{profile}` has {count}. "
            "Fifty or more can show a gain.",
            min_count=FOLD_COUNT,
            profile=name,
            count=len(context.queries),
        )


def _run_cross_validation(
    trial: Trial, objective: LinearObjective, initial_weights: Weights, metric: str, progress: Progress
) -> BenchmarkRun:
    """Return a run in which each query is ranked with weights that were tuned without it."""
    queries = list(trial.fetched)
    shuffled = sorted(range(len(queries)), key=lambda row: compute_digest("fold", queries[row]))
    run: BenchmarkRun = {}
    for fold in range(FOLD_COUNT):
        progress(Message("stage_cross_validating", "Cross-validating"), fold / FOLD_COUNT)
        held_out = shuffled[fold::FOLD_COUNT]
        weights = optimize_weights(
            objective.select_queries(sorted(set(shuffled) - set(held_out))), initial_weights, metric
        )
        run |= {queries[row]: trial.rank_hits(queries[row], weights) for row in held_out}
    return run
