"""Timing functions shared by the product and the baseline.

It uses only the standard library, because the baseline's virtual environment imports it too.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

WARM_UP_FRACTION = 0.2


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_durations(send_query: Callable[[Any], object], queries: Sequence[Any]) -> list[float]:
    return [measure_seconds(lambda query=query: send_query(query)) for query in queries]


def measure_latencies(send_query: Callable[[Any], object], queries: Sequence[Any]) -> dict[str, float]:
    return compute_percentiles(measure_durations(send_query, queries))


def compute_percentiles(
    durations_seconds: Sequence[float], warm_up_fraction: float = WARM_UP_FRACTION
) -> dict[str, float]:
    """Return p50 and p95 in milliseconds, discarding the first `warm_up_fraction` of the samples."""
    quantiles = statistics.quantiles(
        durations_seconds[int(len(durations_seconds) * warm_up_fraction) :], n=20, method="inclusive"
    )
    return {"p50": 1000 * quantiles[9], "p95": 1000 * quantiles[18]}


def measure_throughput(
    send_query: Callable[[Any], object], queries: Sequence[Any], client_count: int
) -> float:
    """Return the queries per second with `client_count` concurrent threads."""
    with ThreadPoolExecutor(client_count) as pool:
        return len(queries) / measure_seconds(lambda: list(pool.map(send_query, queries)))
