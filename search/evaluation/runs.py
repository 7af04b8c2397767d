"""Execution of a benchmark's queries, through the search that every entry point uses."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import batched

from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import compute_source_key, get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput, NotFound
from precedentes_core.formats.folding import to_comparison_key
from precedentes_core.messages import Message
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.stores import cases, catalog
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from precedentes_core.validation import validate_model
from search.context import load_search_context
from search.engine import build_query, rank_query
from search.evaluation.benchmark import Benchmark, QuerySpec
from search.evaluation.case_keys import CaseKeys, fetch_case_keys
from search.evaluation.constraints import fetch_citing_exclusions, limit_date, merge_cited_matters
from search.query import Query
from search.ranking import Ranking, build_ranking
from search.request import Options, SearchRequest

BenchmarkRun = dict[str, list[str]]  # each query's hits, best first, by `Benchmark.get_hit_key`

_SOURCE_BATCH_SIZE = 5000


@dataclass(frozen=True, slots=True)
class BenchmarkContext:
    """A benchmark whose queries are encoded for one generation.

    A query that cannot run is in `failed`.
    """

    scope: Scope
    generation: Generation
    benchmark: Benchmark
    queries: dict[str, Query] = field(default_factory=dict)
    asked: dict[str, QuerySpec] = field(default_factory=dict)  # with `like` where it is an indexed case
    failed: dict[str, Message] = field(default_factory=dict)

    @property
    def texts(self) -> dict[str, str]:
        return {name: query.text for name, query in self.queries.items()}

    def iter_rankings(
        self, options: Options, progress: Progress = ignore_progress
    ) -> Iterator[tuple[str, Ranking]]:
        """Yield each query's name and ranking, all under the configuration in effect at the start."""
        search_context = load_search_context(self.scope, self.generation)
        for done_count, (name, query) in enumerate(self.queries.items()):
            progress(Message("stage_searching", "Searching"), done_count / len(self.queries))
            date_to = self.benchmark.get_constraints(name).date_to
            yield name, rank_query(search_context, query, limit_date(options, date_to))

    def run_queries(self, options: Options, progress: Progress = ignore_progress) -> BenchmarkRun:
        """Return the ranked hit keys of every query under `options`."""
        return {
            name: list(self.get_hit_positions(ranking))
            for name, ranking in self.iter_rankings(options, progress)
        }

    def get_hit_positions(self, ranking: Ranking) -> dict[str, int]:
        """Return the candidate position of each hit key, in rank order; a document counts once."""
        hits: dict[str, int] = {}
        for position in ranking.order:
            hits.setdefault(self.benchmark.get_hit_key(ranking.candidates.ids[position]), position)
        return hits

    def rank_by_each_signal(self, ranking: Ranking) -> dict[str, list[str]]:
        """Return the order of the same candidates under each single signal."""
        return {
            signal: list(self.get_hit_positions(reweight_ranking(ranking, {signal: 1})))
            for signal in ranking.raw_scores
            if signal != "rerank"
            and (signal in ranking.profile.weights or signal in self.generation.dimensions)
        }

    def select_queries(self, names: list[str]) -> BenchmarkContext:
        """Return a copy that contains only the queries in `names`."""
        queries = {name: self.queries[name] for name in names}
        return replace(self, benchmark=self.benchmark.select_queries(names), queries=queries)


def reweight_ranking(ranking: Ranking, weights: Mapping[str, float]) -> Ranking:
    """Return the candidates of `ranking`, ranked again with `weights`."""
    profile = ranking.profile.model_copy(update={"weights": dict(weights)})
    return build_ranking(ranking.candidates, ranking.raw_scores, profile)


def prepare_benchmark(
    scope: Scope,
    benchmark: Benchmark,
    progress: Progress = ignore_progress,
    generation: Generation | None = None,
) -> BenchmarkContext:
    """Encode the queries of `benchmark` for `generation`, by default the current one."""
    generation = generation or catalog.load_collection(scope.collection).current
    search_context = load_search_context(scope, generation)
    citing_exclusions = fetch_citing_exclusions(scope, generation, benchmark)
    benchmark = _drop_queries(benchmark, {name for name, found in citing_exclusions.items() if not found})
    labeled_cases = _fetch_labeled_cases(scope, generation, benchmark)
    if citing_exclusions:
        benchmark = merge_cited_matters(scope, generation, benchmark, labeled_cases)
    context = BenchmarkContext(scope, generation, _check_relevant_ids(benchmark, labeled_cases))
    cases_by_source = _fetch_query_cases(scope, generation, benchmark)
    for done_count, (name, question) in enumerate(benchmark.questions.items()):
        progress(
            Message("stage_reading_queries", "Reading the queries"), done_count / len(benchmark.questions)
        )
        own_cases = cases_by_source.get(compute_source_key(name), [])
        try:
            query_spec = context.asked[name] = _resolve_query_spec(question, own_cases)
            query = build_query(search_context, validate_model(SearchRequest, query_spec.model_dump()))
        except (InvalidInput, NotFound) as error:
            context.failed[name] = error.message
        else:
            context.queries[name] = _restrict_query(query, benchmark, name, citing_exclusions.get(name) or [])
    if not context.queries:
        raise InvalidInput(
            "queries_all_failed",
            "Every query failed. {cause}",
            cause=next(iter(context.failed.values()), ""),
        )
    return context


def _drop_queries(benchmark: Benchmark, orphaned_queries: set[str]) -> Benchmark:
    """Return `benchmark` without the queries whose citing document is missing; raise if none is left."""
    if not orphaned_queries:
        return benchmark
    if len(orphaned_queries) == len(benchmark.questions):
        raise InvalidInput(
            "citing_documents_all_missing",
            "The collection has none of the rulings that the queries were taken from. Check --collection.",
        )
    return benchmark.select_queries(q for q in benchmark.questions if q not in orphaned_queries).add_warning(
        Message(
            "citing_documents_missing",
            "{count:,} queries are left out: the rulings that they were taken from are not indexed.",
            count=len(orphaned_queries),
        )
    )


def _fetch_labeled_cases(scope: Scope, generation: Generation, benchmark: Benchmark) -> list[CaseKeys]:
    """Return the keys of the cases of each document that the labels of `benchmark` name."""
    judged_ids = {judged_id for grades in benchmark.qrels.values() for judged_id in grades}
    sources = {get_source_key(benchmark.get_label_key(judged_id)) for judged_id in judged_ids}
    return fetch_case_keys(scope, generation, "source", sources)


def _fetch_query_cases(scope: Scope, generation: Generation, benchmark: Benchmark) -> dict[str, list[Case]]:
    """Return the cases of each document that has a query's id, by source key."""
    sources = map(compute_source_key, benchmark.questions if benchmark.by_document else ())
    cases_by_source: dict[str, list[Case]] = defaultdict(list)
    for batch in batched(sources, _SOURCE_BATCH_SIZE, strict=False):
        for record in cases.iter_cases(
            generation, match_all_of(cases.build_sources_query(batch), scope.build_read_filter())
        ):
            cases_by_source[record.case.source].append(record.case)
    return cases_by_source


def _check_relevant_ids(benchmark: Benchmark, labeled_cases: list[CaseKeys]) -> Benchmark:
    """Return `benchmark`, with a warning if some relevant ids are not indexed; raise if none is."""
    present = {benchmark.get_hit_key(case.id) for case in labeled_cases}
    relevant = {
        key for grades in benchmark.get_labels().values() for key, grade in grades.items() if grade > 0
    }
    if relevant and relevant.isdisjoint(present):
        raise InvalidInput(
            "relevant_ids_all_missing",
            "The collection has none of the relevant ids. Check --corpus or --collection.",
        )
    if missing_count := len(relevant - present):
        return benchmark.add_warning(
            Message(
                "relevant_ids_missing",
                "{count:,} relevant ids are not in the collection, and count as missed.",
                count=missing_count,
            )
        )
    return benchmark


def _resolve_query_spec(question: QuerySpec, own_cases: list[Case]) -> QuerySpec:
    """Return `question`, replaced by the indexed case or document text that it refers to, if any.

    `own_cases` are the cases of the document that has the query's id, which may be a coincidence.
    """
    if question.like or question.expression:
        return question
    if len(own_cases) == 1 and (
        not question.text or to_comparison_key(own_cases[0].text) in to_comparison_key(question.text)
    ):
        return QuerySpec(like=own_cases[0].id)
    if question.text:
        return question
    if not own_cases:
        raise InvalidInput("benchmark_query_empty", "The query has no text, and no document has its id.")
    return QuerySpec(text="\n".join(case.text for case in sorted(own_cases, key=lambda case: case.ordinal)))


def _restrict_query(query: Query, benchmark: Benchmark, name: str, exclusions: list[Json]) -> Query:
    """Return `query` without its own document and `exclusions`, and limited to judged hits if required."""
    excluded, required = [*query.excluded, *exclusions], list(query.required)
    if benchmark.is_own_document(name):
        excluded.append(cases.build_sources_query([compute_source_key(name)]))
    if benchmark.judged_only:
        keys = [benchmark.get_label_key(judged_id) for judged_id in benchmark.qrels[name]]
        required.append({"terms": {"source" if benchmark.by_document else "id": keys}})
    return replace(query, excluded=tuple(excluded), required=tuple(required))
