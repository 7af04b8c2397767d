"""Observation of a running installation: searches and memory during a long operation, and index sizes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from benchmarks.searchers import SearchStats
from benchmarks.stack import Stack, get_largest_process_mb
from precedentes_core.stores import catalog, opensearch
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.source_registry import get_source_registry

SEARCH_INTERVAL_SECONDS = 2


@contextmanager
def monitor_operation(description: str, stack: Stack, collection: str) -> Iterator[None]:
    """Time the `with` block, while searching `collection` and sampling the workers' memory.

    Exit afterwards if a search failed.
    """
    done, stats, memory_samples = threading.Event(), SearchStats(), [0.0]

    def send_search(number: int) -> dict[str, object]:
        return stack.search_collection(collection, text=f"dano e multa {number}", include_text=False)

    def poll_search_and_memory() -> None:
        for number in count():
            stats.record_search(send_search, number)
            memory_samples.append(get_largest_process_mb("worker"))
            if done.wait(SEARCH_INTERVAL_SECONDS):
                return

    watcher, start = threading.Thread(target=poll_search_and_memory), time.perf_counter()
    watcher.start()
    try:
        yield
    finally:
        seconds = time.perf_counter() - start
        done.set()
        watcher.join()
    print(f"{description}: {seconds:.0f} s; peak {max(memory_samples):.0f} MB; searches: {stats}", flush=True)
    if stats.errors:
        raise SystemExit(f"{len(stats.errors)} searches failed.")


def print_sizes(collection: str) -> None:
    """Print the size of each index of `collection`, and the API's memory."""
    generation = catalog.load_collection(collection).current
    for name, index in (
        ("cases", generation.index),
        ("passages", generation.passage_index),
        ("sources", get_source_registry(collection).name),
    ):
        stats = opensearch.get_client().indices.stats(index=index)["_all"]["primaries"]
        print(
            f"Index of {name}: {opensearch.count_documents(index, MATCH_ALL):,} records, "
            f"{stats['store']['size_in_bytes'] / 2**20:,.0f} MB, {stats['segments']['count']} segments"
        )
    print(f"Largest API process: {get_largest_process_mb('serve'):.0f} MB", flush=True)
