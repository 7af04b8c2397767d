"""Times every route, view and reading command on a collection of a running server.

Give an admin's token in the variable BENCHMARK_TOKEN. Commands use the settings of the environment.
"""

import argparse
import os
from pathlib import Path

from benchmarks.latency import PARTS, ROUND_COUNT, measure_latencies
from benchmarks.stack import SHARED, Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("collection")
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--only", nargs="+", default=PARTS, choices=PARTS, help="The parts to run.")
    parser.add_argument("--match", default="", help="A regular expression that selects rows by name.")
    parser.add_argument("--rounds", type=int, default=ROUND_COUNT, choices=range(1, 11))
    parser.add_argument("--read-only", action="store_true", help="Omit what changes or needs stored data.")
    arguments = parser.parse_args()
    if not (token := os.environ.get("BENCHMARK_TOKEN")):
        parser.error("the variable BENCHMARK_TOKEN must hold an admin's token")
    measure_latencies(
        Stack({"url": arguments.url.rstrip("/"), "token": token}),
        arguments.collection,
        shared=arguments.shared,
        parts=arguments.only,
        round_count=arguments.rounds,
        read_only=arguments.read_only,
        name_pattern=arguments.match,
    )


if __name__ == "__main__":
    main()
