"""Construction of a gold standard, following Mentzingen et al.

Pairs of cases are sampled, experts grade them, and the experts' grades are compared.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import NormalDist

from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import compute_digest
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput, Unreadable
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.validation import validate_model
from search.evaluation import judgements
from search.evaluation.benchmark import QuerySpec
from search.evaluation.judgements import MAX_GRADE, Judgment
from search.evaluation.pairs import GradedPair, read_grades
from search.evaluation.runs import BenchmarkContext
from search.evaluation.sheets import AnnotationRow
from search.request import Options

MAX_PAIRS = 20_000


def compute_sample_size(population: int, confidence: float = 0.95, margin: float = 0.03) -> int:
    """Return Cochran's (1977) sample size for a proportion in a finite `population`.

    It assumes the worst-case proportion, 0.5.
    """
    infinite_population_size = (NormalDist().inv_cdf((1 + confidence) / 2) / (2 * margin)) ** 2
    return math.ceil(infinite_population_size / (1 + (infinite_population_size - 1) / population))


def compute_min_case_count(pair_count: int) -> int:
    """Return the minimum number of cases that form `pair_count` pairs."""
    return math.ceil((1 + math.sqrt(1 + 8 * pair_count)) / 2)


def sample_pairs(
    scope: Scope, confidence: float, margin: float, size: int | None = None, seed: int = 0
) -> list[AnnotationRow]:
    """Return every pair of a random sample of cases, as annotation rows.

    The sample has one case per process, because a search excludes the query's own process.
    """
    generation = catalog.load_collection(scope.collection).current
    body = {"query": scope.build_search_filter(), "_source": False, "docvalue_fields": ["family"]}
    hits = (
        hit for page in opensearch.iter_hit_pages(generation.index, body, sort_field="id") for hit in page
    )
    shuffled = sorted(hits, key=lambda hit: compute_digest(str(seed), hit["_id"]))
    case_id_by_process: dict[str, str] = {}
    for hit in shuffled:
        case_id_by_process.setdefault(hit["fields"]["family"][0], hit["_id"])
    if len(case_id_by_process) < 2:
        raise InvalidInput(
            "gold_too_few_processes", "A gold standard needs cases from at least two processes."
        )
    size = size or compute_min_case_count(
        compute_sample_size(math.comb(len(shuffled), 2), confidence, margin)
    )
    if (pair_count := math.comb(min(size, len(case_id_by_process)), 2)) > MAX_PAIRS:
        raise InvalidInput(
            "gold_too_many_pairs",
            "That makes {count:,} pairs; the maximum is {max_count:,}. Widen the margin.",
            count=pair_count,
            max_count=MAX_PAIRS,
        )
    sampled_cases = cases.fetch_cases(scope, generation, list(case_id_by_process.values())[:size]).values()
    return [AnnotationRow("pair", a.id, a.text, b.id, b.text) for a, b in combinations(sampled_cases, 2)]


def pool_unjudged_hits(
    context: BenchmarkContext, profiles: Sequence[str], top: int, progress: Progress = ignore_progress
) -> list[AnnotationRow]:
    """Return the unjudged cases among the `top` hits of each profile, as annotation rows.

    Their order does not reveal which profile retrieved them.
    """
    unjudged: dict[str, set[str]] = {name: set() for name in context.queries}
    for options in [Options(profile=profile) for profile in profiles] or [Options()]:
        for name, ranking in context.iter_rankings(options, progress):
            unjudged[name] |= set(ranking.ids[:top]) - context.benchmark.qrels[name].keys()
    rows = []
    for name, ids in unjudged.items():
        hits = cases.fetch_cases(context.scope, context.generation, sorted(ids)).values()
        rows += _build_pool_rows(name, context.benchmark.questions[name], context.queries[name].text, hits)
    return rows


def import_grades(scope: Scope, paths: Sequence[Path]) -> tuple[int, list[str]]:
    """Store the grades in `paths` as judgments.

    Return the number of imported pairs, and the locations of the lines whose cases no longer exist.
    """
    graded = [(pair, list(_iter_pair_judgments(pair))) for path in paths for pair in read_grades(path)]
    if not graded:
        raise Unreadable("no_graded_pairs", "No pair is graded. Fill in the `nota` column.")
    _check_grade_conflicts(graded)
    visible_ids = judgements.filter_visible_ids(
        scope, {case_id for _, pair_judgments in graded for case_id in pair_judgments[0].case_ids}
    )
    importable = [
        pair_judgments for _, pair_judgments in graded if visible_ids.issuperset(pair_judgments[0].case_ids)
    ]
    judgements.save_judgments(
        scope, [judgment for pair_judgments in importable for judgment in pair_judgments]
    )
    return len(importable), [
        pair.location
        for pair, pair_judgments in graded
        if not visible_ids.issuperset(pair_judgments[0].case_ids)
    ]


def _build_pool_rows(name: str, question: QuerySpec, text: str, hits: Iterable[Case]) -> list[AnnotationRow]:
    kind = "case" if question.like else "expression" if question.expression else "text"
    return [AnnotationRow(kind, name, question.expression or text, hit.id, hit.text) for hit in hits]


def _iter_pair_judgments(pair: GradedPair) -> Iterator[Judgment]:
    first, second, kind = pair.row["case_a"], pair.row["case_b"], pair.row["kind"].lower()
    if pair.grade > MAX_GRADE:
        raise Unreadable(
            "grade_out_of_range",
            "{location}: grades go from 0 to {max_grade}.",
            location=pair.location,
            max_grade=MAX_GRADE,
        )
    query_fields: Mapping[str, str] = (
        {kind: pair.row["text_a"]} if kind in ("text", "expression") else {"like": first}
    )
    try:
        for question, judged_id in [(query_fields, second), ({"like": second}, first)][
            : 1 + pair.is_symmetric
        ]:
            fields = {"question": question, "case_id": judged_id, "grade": pair.grade, "author": pair.expert}
            yield validate_model(Judgment, fields)
    except InvalidInput:
        raise Unreadable(
            "pair_case_ids_invalid",
            "{location} does not name cases of a collection. Leave the ids as `gold` wrote them; `evaluate "
            "FILE` reads pairs of document ids.",
            location=pair.location,
        ) from None


def _check_grade_conflicts(graded: Iterable[tuple[GradedPair, list[Judgment]]]) -> None:
    """Raise `Unreadable` if an expert gave one pair two different grades."""
    grades: dict[str, float] = {}
    for pair, pair_judgments in graded:
        if any(grades.setdefault(judgment.key, pair.grade) != pair.grade for judgment in pair_judgments):
            raise Unreadable(
                "expert_grade_conflict",
                "{location}: {expert} graded that pair already, differently. Keep one.",
                location=pair.location,
                expert=pair.expert,
            )
