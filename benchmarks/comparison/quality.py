"""Ranking quality on the test splits."""

from collections import defaultdict
from itertools import islice
from math import log2
from pathlib import Path
from statistics import mean

from benchmarks.comparison import plain_bm25
from benchmarks.comparison.baseline import BaselineClient, get_baseline_index
from benchmarks.comparison.clause_limit import print_truncation_row, truncate_queries
from benchmarks.comparison.table import print_comparison_row
from benchmarks.stack import read_queries, run_command

CORPORA = {"tjrj-temas": "tjrj-temas", "juristcu-pool": "juristcu-pool", "juristcu-subtema": "juristcu-pool"}
SYSTEM_LABELS = {"search": "without the second stage"}
RULING_CORPUS = "cvm-precedents"
RULING_QUERY_SETS = (RULING_CORPUS, "cvm-propositions")

Grades = dict[str, dict[str, int]]  # by query id, then by document id


def read_test_split(directory: Path) -> tuple[dict[str, str], Grades]:
    """Return the query texts and the grades of the test split in `directory`."""
    grades: Grades = defaultdict(dict)
    for line in (directory / "qrels" / "test.tsv").read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        grades[query][document] = int(grade)
    return {key: text for key, text in read_queries(directory).items() if key in grades}, grades


def compare_ranking_quality(baseline: BaselineClient, shared: Path) -> None:
    for name, corpus in CORPORA.items():
        directory = shared / "data" / name
        queries, grades = read_test_split(directory)
        prefixes = truncate_queries(list(queries.values()))
        baseline_rankings = baseline(
            "rankings", get_baseline_index(corpus), dict(zip(queries, prefixes, strict=True))
        )
        print_truncation_row(f"Queries of {name}", list(queries.values()), prefixes)
        baseline_metrics = compute_metrics(
            {q: [d for d in ranking if d != q] for q, ranking in baseline_rankings.items()}, grades
        )
        evaluation = run_command(
            "evaluate", directory, "-c", corpus, "--weight", "support=0", "--weight", "feedback=0"
        )
        metrics_by_system = {
            SYSTEM_LABELS.get(system_name, system_name): system["metrics"]
            for system_name, system in evaluation["systems"].items()
        }
        for metric, value in baseline_metrics.items():
            print_comparison_row(f"{metric}, {name}", metrics_by_system["defaults"][metric], value, "")
        for system_name, metrics in metrics_by_system.items():
            print(f"| ndcg@10, {name}, {system_name} | {metrics['ndcg@10']:.3f} | | |")
        if name == "juristcu-pool":
            reranked = run_command("evaluate", directory, "-c", corpus, "--rerank")["metrics"]["ndcg@10"]
            print_comparison_row(f"ndcg@10, {name}, reranked", reranked, baseline_metrics["ndcg@10"], "")


def measure_ruling_quality(shared: Path, rulings: dict[str, str], max_query_count: int | None) -> None:
    """Print the ranking quality of Precedentes and of plain BM25 on `rulings`, which `RULING_CORPUS` holds.

    The baseline is not run, because it would take over an hour to encode them.
    """
    bm25_index = plain_bm25.create_index(rulings)
    limit_options = ["--max-queries", max_query_count] if max_query_count else []
    for name in RULING_QUERY_SETS:
        directory = shared / "data" / name
        evaluation = run_command("evaluate", directory, "-c", RULING_CORPUS, *limit_options)
        queries, grades = read_test_split(directory)
        bm25_rankings = {
            key: plain_bm25.rank_documents(bm25_index, text, len(rulings))
            for key, text in islice(queries.items(), max_query_count)
        }
        for metric, value in compute_metrics(bm25_rankings, grades).items():
            print(f"| {metric}, {name} | {evaluation['metrics'][metric]:.3f} | | |")
            print(f"| {metric}, {name}, plain BM25 on whole rulings | | {value:.3f} | |")
        print(f"| Failed queries, {name} | {len(evaluation['failed'])} of {evaluation['queries']} | | |")
        for system_name, system in list(evaluation["systems"].items())[1:]:
            print(f"| ndcg@10, {name}, {system_name} | {system['metrics']['ndcg@10']:.3f} | | |", flush=True)


def compute_metrics(rankings: dict[str, list[str]], grades: Grades) -> dict[str, float]:
    def compute_dcg(values: list[int]) -> float:
        return sum(value / log2(position) for position, value in enumerate(values[:10], 2))

    ndcgs, recalls = [], []
    for query, ranking in rankings.items():
        relevant = {document for document, grade in grades[query].items() if grade > 0}
        ideal_dcg = compute_dcg(sorted(grades[query].values(), reverse=True))
        ndcgs.append(compute_dcg([grades[query].get(document, 0) for document in ranking]) / ideal_dcg)
        recalls.append(len(relevant.intersection(ranking[:100])) / len(relevant))
    return {"ndcg@10": mean(ndcgs), "recall@100": mean(recalls)}
