"""Concurrent execution of the searches for one document."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 3  # a search spends over half its time in OpenSearch and the encoder, without the GIL


def map_concurrently[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return `function` of each of `items`, in order. The first error cancels the calls not yet started."""
    if len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(function, items))
