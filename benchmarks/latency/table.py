"""The Markdown table of latencies."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class LatencyTable:
    read_only: bool
    name_pattern: str
    failed_names: list[str] = field(default_factory=list)

    def is_selected(self, name: str, *, writes: bool = False) -> bool:
        return not (writes and self.read_only) and bool(re.search(self.name_pattern, name))

    def print_header(self) -> None:
        print("| Operation | First | Later, median | Later, slowest |\n| --- | --- | --- | --- |")

    def print_row(self, name: str, durations_seconds: Sequence[float]) -> None:
        first, *later = (1000 * seconds for seconds in durations_seconds)
        later_cells = f"{statistics.median(later):,.0f} ms | {max(later):,.0f} ms" if later else "|"
        print(f"| {name} | {first:,.0f} ms | {later_cells} |", flush=True)

    def print_failure(self, name: str, reason: str) -> None:
        self.failed_names.append(name)
        print(f"| {name} | Failed: {' '.join(reason.split())[:300]} | | |", flush=True)


def require_coverage(kind: str, existing: set[str], covered: set[str]) -> None:
    """Exit unless the names that are timed or excluded, `covered`, are exactly the `existing` ones."""
    if untimed := existing - covered:
        raise SystemExit(f"These {kind} are neither timed nor excluded: {', '.join(sorted(untimed))}")
    if unknown := covered - existing:
        raise SystemExit(f"These {kind} do not exist: {', '.join(sorted(unknown))}")
