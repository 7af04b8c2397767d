"""Rows of the Markdown table of results."""

from collections.abc import Sequence


def print_comparison_row(
    description: str, product_value: float, baseline_value: float, unit: str, *, lower_is_better: bool = False
) -> None:
    improvement_factor = baseline_value / product_value if lower_is_better else product_value / baseline_value
    print(
        f"| {description} | {product_value:.4g} {unit} | {baseline_value:.4g} {unit} | "
        f"{improvement_factor:.2f} |",
        flush=True,
    )


def print_round_ratios(numerators: Sequence[float], denominators: Sequence[float]) -> None:
    if len(numerators) > 1:
        ratios = ", ".join(f"{a / b:.2f}" for a, b in zip(numerators, denominators, strict=True))
        print(f"| The same in each round | | | {ratios} |", flush=True)


def print_latency_rows(
    description: str, product_latencies: dict[str, float], baseline_latencies: dict[str, float]
) -> None:
    for percentile in product_latencies:
        print_comparison_row(
            f"{description}, {percentile}",
            product_latencies[percentile],
            baseline_latencies[percentile],
            "ms",
            lower_is_better=True,
        )
