"""Load generator whose threads search continuously for the duration of a `with` block."""

import random
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


@dataclass
class SearchStats:
    """The latencies and errors of a search load."""

    seconds: list[float] = field(default_factory=list)  # latency of each successful search
    errors: list[str] = field(default_factory=list)

    def record_search[Query](self, send_search: Callable[[Query], dict[str, Any]], query: Query) -> None:
        """Send `query`, and record its latency or its error. A response without hits is an error."""
        start = time.perf_counter()
        try:
            if not send_search(query)["hits"]:
                raise LookupError("no hits")
            self.seconds.append(time.perf_counter() - start)
        except Exception as error:
            self.errors.append(repr(error)[:300])

    def __str__(self) -> str:
        counts = f"{len(self.seconds):,} answered, {len(self.errors):,} failed"
        lines = [f"  {count} x {error}" for error, count in Counter(self.errors).most_common(5)]
        if len(self.seconds) > 1:
            quantiles = statistics.quantiles(self.seconds, n=20, method="inclusive")
            counts += (
                f"; p50 {quantiles[9]:.3f} s, p95 {quantiles[18]:.3f} s, slowest {max(self.seconds):.2f} s"
            )
        return "\n".join([counts, *lines])


@contextmanager
def run_search_load(
    send_search: Callable[[str], dict[str, Any]], queries: Sequence[str], thread_count: int
) -> Iterator[SearchStats]:
    """Send random `queries` from `thread_count` threads until the `with` block exits."""
    stats, done = SearchStats(), threading.Event()

    def search_until_stopped(rng: random.Random) -> None:
        while not done.is_set():
            stats.record_search(send_search, rng.choice(queries))

    threads = [
        threading.Thread(target=search_until_stopped, args=[random.Random(seed)])
        for seed in range(thread_count)
    ]
    for thread in threads:
        thread.start()
    try:
        yield stats
    finally:
        done.set()
        for thread in threads:
            thread.join()
