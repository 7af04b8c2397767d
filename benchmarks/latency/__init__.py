"""Benchmark of the latency of every API route, web view and reading command, on one collection.

The collection must have groups. Unless `read_only` is set, judgements and mined rules are left in it.
"""

import tempfile
from collections.abc import Collection
from pathlib import Path

from benchmarks.latency import commands, routes, views
from benchmarks.latency.inputs import prepare_inputs
from benchmarks.latency.table import LatencyTable
from benchmarks.stack import SHARED, Stack

PARTS = ("commands", "views", "routes")
ROUND_COUNT = 5
JUDGED_QUERY_COUNT = 40


def measure_latencies(
    stack: Stack,
    collection: str,
    *,
    shared: Path = SHARED,
    parts: Collection[str] = PARTS,
    round_count: int = ROUND_COUNT,
    read_only: bool = False,
    name_pattern: str = "",
) -> None:
    """Print a table of latencies. Each round uses another case, other words and other files.

    Exit after the table if an operation failed, and before it if a route or a command is neither timed nor
    excluded. `name_pattern` is a regular expression that selects rows by name.
    """
    with tempfile.TemporaryDirectory(prefix="precedentes-latency-") as directory:
        rounds = prepare_inputs(stack, collection, shared, round_count, Path(directory))
        routes.check_coverage(stack, rounds[0])
        commands.check_coverage(rounds[0])
        if not read_only:
            _add_synthetic_judgments(stack, collection, rounds[0].other_case_ids[:JUDGED_QUERY_COUNT])
        table = LatencyTable(read_only, name_pattern)
        table.print_header()
        if "commands" in parts:
            commands.measure_commands(table, collection, rounds)
        if "views" in parts:
            views.measure_views(table, stack, collection, rounds)
        if "routes" in parts:
            routes.measure_routes(table, stack, collection, rounds)
    if table.failed_names:
        raise SystemExit(f"Failed: {', '.join(table.failed_names)}")


def _add_synthetic_judgments(stack: Stack, collection: str, case_ids: list[str]) -> None:
    """Judge one hit for each of `case_ids` as relevant, so that `tune` and `evaluate` have labels."""
    for case_id in case_ids:
        hits = stack.search_collection(collection, like=case_id, include_text=False)["hits"]
        judgment = {"like": case_id, "case_id": hits[3]["id"], "relevant": True}
        stack.send_request("POST", f"/v1/judgements?collection={collection}", judgment)
