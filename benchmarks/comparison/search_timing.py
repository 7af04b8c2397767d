"""Timing of the same searches in both systems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from math import ceil

from benchmarks import timing
from benchmarks.comparison.baseline import BaselineClient
from benchmarks.comparison.clause_limit import print_truncation_row, truncate_queries
from benchmarks.comparison.table import print_comparison_row, print_latency_rows
from benchmarks.stack import Stack, wait_for_idle_cpu

CLIENT_COUNT = 8
ROUND_COUNT = 2  # the systems alternate, because the machine's speed drifts

Request = Mapping[str, object]


@dataclass(frozen=True)
class SearchComparison:
    """A collection and a baseline index of the same corpus. A search without hits is an error in both."""

    stack: Stack
    baseline: BaselineClient
    collection: str
    baseline_index: str
    options: Request = field(default_factory=dict)  # of every search of `collection`

    def warm_up(self, texts: Sequence[str]) -> None:
        for text in texts:
            self._send_search({"text": text})
        self.baseline("measure_search_durations", self.baseline_index, truncate_queries(texts))

    def print_latencies(
        self, description: str, texts: Sequence[str], requests: Sequence[Request] | None = None
    ) -> None:
        """Print p50 and p95 for `texts`. Precedentes gets `requests` instead, if those are given."""
        prefixes, product_durations, baseline_durations = truncate_queries(texts), [], []
        pairs = zip(requests or [{"text": text} for text in texts], prefixes, strict=True)
        for batch in batched(pairs, ceil(len(texts) / ROUND_COUNT), strict=False):
            batch_requests, batch_prefixes = zip(*batch, strict=True)
            wait_for_idle_cpu()
            product_durations += timing.measure_durations(self._send_search, batch_requests)
            wait_for_idle_cpu()
            baseline_durations += self.baseline(
                "measure_search_durations", self.baseline_index, batch_prefixes
            )
        print_latency_rows(
            description,
            timing.compute_percentiles(product_durations, warm_up_fraction=0),
            timing.compute_percentiles(baseline_durations, warm_up_fraction=0),
        )
        print_truncation_row(description, texts, prefixes)

    def print_throughput(self, description: str, texts: Sequence[str]) -> None:
        description, prefixes = f"{description}, {CLIENT_COUNT} clients", truncate_queries(texts)
        wait_for_idle_cpu()
        product_rate = timing.measure_throughput(
            self._send_search, [{"text": text} for text in texts], CLIENT_COUNT
        )
        wait_for_idle_cpu()
        baseline_rate = self.baseline("throughput", self.baseline_index, prefixes, CLIENT_COUNT)
        print_comparison_row(description, product_rate, baseline_rate, "/s")
        print_truncation_row(description, texts, prefixes)

    def _send_search(self, request: Request) -> None:
        if not self.stack.search_collection(self.collection, **self.options, **request)["hits"]:
            raise SystemExit(f"A search of {self.collection} returned no hit.")
