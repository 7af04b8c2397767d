"""Regression queries: those a profile was measured on, kept to measure it again after a refit.

Each is a separate user data record, anchored on the documents that it names, so that deleting one of those
documents deletes it.
"""

from collections.abc import Mapping
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from precedentes_core.domain.ids import compute_digest, compute_source_key, get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.stores import catalog
from precedentes_core.stores.user_data import UserDataRecord, get_user_data
from search.evaluation import profile_versions
from search.evaluation.benchmark import Benchmark, QueryConstraints, QuerySpec
from search.evaluation.constraints import fetch_citing_exclusions
from search.evaluation.profile_versions import QUERY_KIND, History, Measurement
from search.evaluation.runs import BenchmarkContext, prepare_benchmark
from search.evaluation.statistics import compare_to_baseline
from search.evaluation.summary import compute_metric_values
from search.profiles import Profile
from search.request import Options


class RegressionQuery(BaseModel):
    """One query of a saved profile, with its grades and its metric value at that time."""

    query: str
    question: QuerySpec
    grades: dict[str, float]
    value: float  # when the profile was saved
    scope: Scope
    by_document: bool
    judged_only: bool
    constraints: QueryConstraints = QueryConstraints()


def save_measured_profile(
    context: BenchmarkContext,
    name: str,
    profile: Profile,
    author: str,
    note: str,
    metric: str,
    values: Mapping[str, float],
) -> History:
    """Save `profile` as a new version, with the queries on which it was measured.

    `values` holds the profile's `metric` for a subset of the queries in `context`.
    """
    collection, benchmark = context.scope.collection, context.benchmark
    measurement = Measurement(
        metric=metric, value=fmean(values.values()), queries=len(values), generation=context.generation.number
    )
    history = profile_versions.save_profile(collection, name, profile, author, note, measurement)

    def build_record(query: str) -> UserDataRecord:
        regression_query = RegressionQuery(
            query=query,
            question=benchmark.questions[query],
            grades=benchmark.qrels[query],
            value=values[query],
            scope=context.scope,
            by_document=benchmark.by_document,
            judged_only=benchmark.judged_only,
            constraints=benchmark.get_constraints(query),
        )
        query_source_key = (
            get_source_key(regression_query.question.like)
            if regression_query.question.like
            else compute_source_key(regression_query.constraints.citing_document_id or query)
        )
        anchors = {
            query_source_key,
            *(get_source_key(benchmark.get_label_key(judged_id)) for judged_id in regression_query.grades),
        }
        key = _build_key_prefix(name, history.active) + compute_digest(query)
        return UserDataRecord(
            key=key, kind=QUERY_KIND, anchors=tuple(anchors), data=regression_query.model_dump(mode="json")
        )

    # A query quotes its citing document, which may have been deleted since the queries were prepared.
    exclusions = fetch_citing_exclusions(
        context.scope, catalog.load_collection(collection).current, benchmark
    )
    get_user_data(collection).put_rows(build_record(query) for query in values if exclusions.get(query, True))
    return history


def list_profiles_to_remeasure(collection: str, generation: int) -> list[History]:
    """Return the profiles whose active version was last measured in another generation."""
    return [
        history
        for history in profile_versions.list_histories(collection)
        if history.current
        and (last_measurement := history.current.remeasured or history.current.measured)
        and last_measurement.generation != generation
    ]


def remeasure_profile(collection: str, history: History, progress: Progress = ignore_progress) -> History:
    """Measure the active version of `history` on its saved queries, and store the result."""
    assert history.current and history.current.measured
    metric = history.current.measured.metric
    records = get_user_data(collection).iter_rows(
        {"prefix": {"key": _build_key_prefix(history.name, history.active)}}
    )
    saved_queries = [RegressionQuery.model_validate(record.data) for record in records]
    generation = catalog.load_collection(collection).current.number
    measurement = Measurement(metric=metric, value=None, queries=0, generation=generation)
    if context := _prepare_saved_queries(collection, saved_queries, progress):
        values = compute_metric_values(
            context.run_queries(Options(profile=history.name), progress), context.benchmark, metric
        )
        saved_values = {saved_query.query: saved_query.value for saved_query in saved_queries}
        change = compare_to_baseline(
            values, np.array([saved_values[query] for query in context.benchmark.qrels])
        )
        measurement = Measurement(
            metric=metric, value=values.mean(), queries=len(values), generation=generation, change=change
        )
    return profile_versions.save_remeasurement(collection, history.name, history.active, measurement)


def _prepare_saved_queries(
    collection: str, saved_queries: list[RegressionQuery], progress: Progress
) -> BenchmarkContext | None:
    """Return a context with the `saved_queries` that can still run, or None if none can.

    It uses the access scope of the user who saved the profile.
    """
    if not saved_queries:
        return None
    first = saved_queries[0]
    questions, qrels = (
        {p.query: p.question for p in saved_queries},
        {p.query: p.grades for p in saved_queries},
    )
    constraints = {p.query: p.constraints for p in saved_queries}
    benchmark = Benchmark(
        QUERY_KIND, questions, qrels, {}, first.by_document, first.judged_only, constraints=constraints
    )
    try:
        context = prepare_benchmark(
            Scope(collection, first.scope.units, first.scope.unrestricted), benchmark, progress
        )
    except InvalidInput:
        return None
    return context.select_queries(list(context.queries))


def _build_key_prefix(name: str, version: int) -> str:
    return f"{QUERY_KIND}:{name}:{version}:"
