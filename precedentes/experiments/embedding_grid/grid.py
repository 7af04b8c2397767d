"""Exact, in-memory ranking of a benchmark's queries with each embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import issparse

from precedentes.experiments.embedding_grid.catalogue import EmbeddingModel
from precedentes.experiments.embedding_grid.representations import TextCorpus
from precedentes.experiments.embedding_grid.vectorisers import FittedVectorizer
from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.errors import InvalidInput, Unavailable
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.stores import cases
from search.evaluation.evaluator import TESTED_RUN_NAME
from search.evaluation.runs import BenchmarkContext, BenchmarkRun
from search.evaluation.summary import Evaluation, sort_runs_by_metric, summarize_runs
from search.request import Options

MAX_HITS = 200


@dataclass(frozen=True, slots=True)
class GridDataset:
    """The cases that are ranked, and the queries that are not among them."""

    context: BenchmarkContext
    keys: np.ndarray  # each case's `hit_key`
    process_keys: np.ndarray
    corpus: TextCorpus
    query_rows: dict[str, int]
    external_queries: TextCorpus

    @classmethod
    def from_cases(cls, context: BenchmarkContext, members: Sequence[Case], tagger: Path | None) -> Self:
        rows = {case.id: row for row, case in enumerate(members)}
        query_rows = {
            name: rows[like] for name in context.queries if (like := context.asked[name].like or "") in rows
        }
        return cls(
            context,
            np.array([context.benchmark.get_hit_key(case.id) for case in members]),
            np.array([case.family for case in members]),
            TextCorpus([case.normalized_text for case in members], tagger),
            query_rows,
            TextCorpus(
                [query.text for name, query in context.queries.items() if name not in query_rows], tagger
            ),
        )

    def rank_queries(self, fitted: FittedVectorizer) -> BenchmarkRun:
        names = [name for name in self.context.queries if name not in self.query_rows]
        external_vectors = fitted.embed(self.external_queries) if names else None
        case_query_vectors = fitted.as_queries if fitted.as_queries is not None else fitted.cases
        vectors = {
            name: external_vectors[[row]] for row, name in enumerate(names) if external_vectors is not None
        }
        vectors |= {name: case_query_vectors[[row]] for name, row in self.query_rows.items()}
        return {name: self._select_hits(name, fitted.cases @ vector.T) for name, vector in vectors.items()}

    def _select_hits(self, name: str, products: np.ndarray) -> list[str]:
        """Return the keys of the top-scoring cases for the query `name`.

        As in the paper, a case that scores 0 or less is never retrieved.
        """
        scores = (products.toarray() if issparse(products) else products).ravel()  # type: ignore[attr-defined]
        rows = np.flatnonzero((scores > 0) & self._build_candidate_mask(name))
        best = rows[np.argsort(-scores[rows], kind="stable")[:MAX_HITS]]
        return list(dict.fromkeys(self.keys[best].tolist()))

    def _build_candidate_mask(self, name: str) -> np.ndarray:
        benchmark = self.context.benchmark
        allowed = np.ones(len(self.keys), bool)
        if name in self.query_rows:
            allowed &= self.process_keys != self.process_keys[self.query_rows[name]]
        if benchmark.is_own_document(name):
            allowed &= self.keys != compute_source_key(name)
        if benchmark.judged_only:
            allowed &= np.isin(
                self.keys, [benchmark.get_label_key(judged) for judged in benchmark.qrels[name]]
            )
        return allowed


def run_grid(
    context: BenchmarkContext,
    embedding_models: Sequence[EmbeddingModel],
    metric: str,
    max_cases: int,
    tagger: Path | None,
    progress: Progress,
) -> Evaluation:
    """Evaluate each of `embedding_models` on the benchmark of `context`.

    The search itself is listed first, unless the models had the easier task of ranking a sample.
    """
    if context.benchmark.constraints:
        raise InvalidInput(
            "grid_constraints_unsupported",
            "`grid` cannot apply the queries' `constraints`. Write labels with `silver --labels provisions`.",
        )
    members, is_full_collection = _sample_cases(context, max_cases)
    dataset, runs = GridDataset.from_cases(context, members, tagger), {}
    skipped: dict[Message, list[str]] = {}
    for done, embedding_model in enumerate(embedding_models):
        progress(embedding_model.name, done / len(embedding_models))
        try:
            runs[embedding_model.name] = dataset.rank_queries(embedding_model.fit(dataset.corpus))
        except (InvalidInput, Unavailable) as error:
            skipped.setdefault(error.message, []).append(embedding_model.name)
    if not runs:
        raise InvalidInput(
            "assemblies_all_failed", "No assembly could be run. {causes}", causes=list(skipped)
        )
    warnings = [
        Message(
            "assemblies_skipped", "Skipped: {assemblies}. {cause}", assemblies=", ".join(names), cause=reason
        )
        for reason, names in skipped.items()
    ]
    if not is_full_collection:
        warnings.append(
            Message(
                "grid_cases_sampled",
                "Only {count:,} cases were ranked: the judged ones, and a sample of the rest.",
                count=len(members),
            )
        )
    benchmark = replace(context.benchmark, warnings=(*context.benchmark.warnings, *warnings))
    search = {TESTED_RUN_NAME: context.run_queries(Options(), progress)} if is_full_collection else {}
    return summarize_runs(
        benchmark, search | sort_runs_by_metric(runs, benchmark, metric), metric, context.failed
    )


def _sample_cases(context: BenchmarkContext, max_cases: int) -> tuple[list[Case], bool]:
    """Return the cases to rank, and whether they are the whole collection.

    They are the first `max_cases`, plus the judged cases and the queries. Ids are hashes, so the first cases
    are an unbiased sample.
    """
    judged = {key for grades in context.benchmark.get_labels().values() for key in grades}
    queries = {question.like for question in context.asked.values()}
    members, total = [], 0
    for total, record in enumerate(
        cases.iter_cases(context.generation, context.scope.build_search_filter()), 1
    ):
        case = record.case
        if total <= max_cases or case.id in queries or context.benchmark.get_hit_key(case.id) in judged:
            members.append(case)
    return members, len(members) == total
