"""Benchmark of reading full-length rulings from their text alone."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.rulings.corpus import FILE_BY_SET, SPLITS, Corpus
from benchmarks.rulings.drafting import measure_charges, measure_draft_citations
from benchmarks.rulings.joining import measure_joining
from benchmarks.rulings.labour import measure_labour, measure_labour_files
from benchmarks.rulings.record import measure_record
from benchmarks.rulings.results import measure_results
from benchmarks.rulings.rows import measure_rows
from benchmarks.rulings.scores import Score
from benchmarks.rulings.settlements import measure_settlements
from benchmarks.rulings.speed import measure_speed

# One module for each measurement. Its function yields scores, or lines of text.
MEASUREMENTS: dict[str, Callable[[Corpus], Iterable[Score | str]]] = {
    "record": measure_record,
    "results": measure_results,
    "rows": measure_rows,
    "settlements": measure_settlements,
    "labour": measure_labour,
    "joining": measure_joining,
    "charges": measure_charges,
    "draft-citations": measure_draft_citations,
    "speed": measure_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rulings", description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument(
        "--only", choices=[*FILE_BY_SET, *MEASUREMENTS], help="one data set, or one measurement"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="at most N rulings of each set")
    parser.add_argument("--errors", action="store_true", help="list the incorrect items under each score")
    parser.add_argument(
        "--labour-files",
        type=Path,
        metavar="DIRECTORY",
        help="measure only the files in DIRECTORY/labels.jsonl",
    )
    arguments = parser.parse_args()

    if directory := arguments.labour_files:
        _print_scores(measure_labour_files(directory, directory / "labels.jsonl"), arguments.errors)
        return
    only_set = arguments.only if arguments.only in FILE_BY_SET else None
    corpus = Corpus(arguments.shared, arguments.split, only_set, arguments.limit)
    print(f"Split: {arguments.split}. Results, rows and agreed amounts are model-labelled.")
    for name in [arguments.only] if arguments.only in MEASUREMENTS else MEASUREMENTS:
        _print_scores(MEASUREMENTS[name](corpus), arguments.errors)


def _print_scores(scores: Iterable[Score | str], with_errors: bool) -> None:
    for score in scores:
        print(score, flush=True)
        if with_errors and isinstance(score, Score):
            for error in score.errors:
                print(f"    {error}")


if __name__ == "__main__":
    main()
