"""Entry point of the comparison with the Haystack baseline, which runs all its parts or some."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from benchmarks.comparison import ingestion, quality, queries, ruling_search, rulings
from benchmarks.comparison.baseline import BaselineClient, start_baseline
from benchmarks.ruling_samples import sample_rulings
from benchmarks.stack import SHARED, Stack, start_stack, wait_for_idle_cpu
from precedentes_core.stores.endpoints import get_opensearch_url

SHORT_TEXT_PARTS = ("records", "files", "search", "quality")
RULING_PARTS = ("rulings", "ruling-search", "ruling-quality")
PARTS = SHORT_TEXT_PARTS + RULING_PARTS
TABLE_HEADER = "| Work | Precedentes | Peer | Times better |\n| --- | --- | --- | --- |"


def parse_count(text: str) -> int:
    if (count := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return count


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--only", nargs="+", default=PARTS, choices=PARTS, help="The parts to run.")
    parser.add_argument("--skip", nargs="*", default=[], choices=PARTS, help="The parts to omit.")
    parser.add_argument("--rounds", type=parse_count, default=3, help="Of juristcu-pool and of rulings.")
    parser.add_argument("--other-rounds", type=parse_count, default=1, help="Of tjrj-temas and of files.")
    parser.add_argument("--rulings", type=parse_count, help="The size of a sample of rulings. Default: all.")
    parser.add_argument("--peer-rulings", type=parse_count, default=4, help="What the peer encodes a round.")
    parser.add_argument("--queries", type=parse_count, help="The most queries in each row on rulings.")
    return parser.parse_args()


@contextmanager
def report_duration(part: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"| (`{part}` took {time.monotonic() - start:.0f} s) | | | |", flush=True)


def compare_on_short_texts(
    stack: Stack, baseline: BaselineClient, parts: set[str], arguments: argparse.Namespace
) -> None:
    shared = arguments.shared
    ingestion.warm_up(baseline, shared)
    if parts & {"records", "search", "quality"}:  # the last two search the indexes that the first fills
        round_counts = {"tjrj-temas": arguments.other_rounds, "juristcu-pool": arguments.rounds}
        with report_duration("records"):
            for name, round_count in round_counts.items():
                corpus = shared / "data" / name / "corpus.jsonl"
                ingestion.compare_record_ingestion(
                    stack, baseline, corpus, round_count if "records" in parts else 1
                )
    if "files" in parts:
        with report_duration("files"):
            ingestion.compare_file_ingestion(baseline, shared, arguments.other_rounds)
    if "search" in parts:
        with report_duration("search"):
            wait_for_idle_cpu()
            queries.compare_search(stack, baseline, shared)
    if "quality" in parts:
        with report_duration("quality"):
            quality.compare_ranking_quality(baseline, shared)


def compare_on_rulings(
    stack: Stack, baseline: BaselineClient | None, parts: set[str], arguments: argparse.Namespace
) -> None:
    """Ingest the rulings once, and run the `parts` that use them. Only `ruling-quality` needs no baseline."""
    texts = sample_rulings(arguments.shared, arguments.rulings)
    with report_duration("rulings"):
        if baseline and "rulings" in parts:
            rulings.compare_ruling_ingestion(
                baseline, arguments.shared, texts, arguments.peer_rulings, arguments.rounds
            )
        else:
            rulings.ingest_rulings(texts)
    if baseline and "ruling-search" in parts:
        with report_duration("ruling-search"):
            ruling_search.compare_ruling_search(stack, baseline, arguments.shared, texts, arguments.queries)
    if "ruling-quality" in parts:
        with report_duration("ruling-quality"):
            quality.measure_ruling_quality(arguments.shared, texts, arguments.queries)


def main() -> None:
    arguments = parse_arguments()
    parts = set(arguments.only) - set(arguments.skip)
    with (
        start_stack() as stack,
        start_baseline(get_opensearch_url()) if parts - {"ruling-quality"} else nullcontext() as baseline,
    ):
        print(TABLE_HEADER)
        if baseline and parts.intersection(SHORT_TEXT_PARTS):
            compare_on_short_texts(stack, baseline, parts, arguments)
        if parts.intersection(RULING_PARTS):
            compare_on_rulings(stack, baseline, parts, arguments)


if __name__ == "__main__":
    main()
