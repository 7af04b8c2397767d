"""How far apart the party × charge results of two cases are.

A case with several parties spans a range of results, and the gap is that between two ranges. So two rulings
that each convict one party and acquit another do not diverge.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, Self, get_args

import numpy as np

from precedentes_core.domain.documents import PenaltyKind
from precedentes_core.fitted.arrays import Floats, Integers
from precedentes_core.legal.rule_files import cache_per_rules, load_rules
from search.analytics.outcomes.party_results import PartyResult

SATURATION_RATIO = 10  # the gap between two fines reaches its maximum at this ratio

Reason = Literal["outcome", "penalty", "amount"]
REASONS: tuple[Reason, ...] = get_args(Reason)
_PENALTY_BITS = {kind: 1 << index for index, kind in enumerate(get_args(PenaltyKind)) if kind != "other"}


@dataclass(frozen=True, slots=True)
class OutcomeColumns:
    """The results of the compared cases, as arrays with one row per case.

    Equal values have equal codes, and a missing value has a negative code.
    """

    processes: Integers
    scales: Integers
    severities: Floats  # the lowest and the highest, on the case's scale
    penalties: Integers  # a bit for each kind
    currencies: Integers  # of the fines for this case alone
    fines: Floats  # log10 of the lowest and the highest

    @classmethod
    def from_results(
        cls, matter_keys: Sequence[str], results_by_case: Sequence[Sequence[PartyResult]]
    ) -> Self:
        merits = list(map(_select_merits, results_by_case))
        fines = list(map(_select_fines, merits))
        return cls(
            _encode_categories(matter_keys),
            _encode_categories([load_severity_scales()[r[0].outcome][0] if r else None for r in merits]),
            _compute_ranges([list(map(_get_severity, results)) for results in merits]),
            np.array(
                [sum({_PENALTY_BITS.get(k, 0) for r in rs for k in r.penalty_kinds}) for rs in merits], int
            ),
            _encode_categories([results[0].currency_code if results else None for results in fines]),
            _compute_ranges([list(map(_get_log_fine, results)) for results in fines]),
        )

    def compute_gaps(
        self, first_rows: Integers, second_rows: Integers, reasons: Collection[Reason], least_ratio: float
    ) -> Floats:
        """Return the differences, from 0 to 1, with a row for each of `REASONS` and a column per pair."""
        gap_weights = load_rules("groups")["divergence"]

        def has_same_code(codes: Integers) -> Any:
            return (codes[first_rows] == codes[second_rows]) & (codes[first_rows] >= 0)

        def compute_distances(ranges: Floats) -> Any:
            first, second = ranges[first_rows], ranges[second_rows]
            return np.maximum(first[:, 0] - second[:, 1], second[:, 0] - first[:, 1]).clip(0)

        log_ratios = compute_distances(self.fines)
        exceeds_ratio = has_same_code(self.currencies) & (log_ratios >= np.log10(least_ratio) - 1e-9)
        first_kinds, second_kinds = self.penalties[first_rows], self.penalties[second_rows]
        has_other_kinds = (first_kinds > 0) & (second_kinds > 0) & ((first_kinds & second_kinds) == 0)
        gaps = np.array(
            [
                has_same_code(self.scales) * compute_distances(self.severities),
                has_other_kinds * gap_weights["penalty"],
                exceeds_ratio
                * np.minimum(log_ratios / np.log10(SATURATION_RATIO), 1)
                * gap_weights["amount"],
            ]
        )
        selected_gaps: Floats = (
            gaps * np.isin(REASONS, list(reasons))[:, None] * ~has_same_code(self.processes)
        )
        return selected_gaps


def select_nearest_results(
    first: Sequence[PartyResult], second: Sequence[PartyResult], reason: Reason
) -> tuple[PartyResult, PartyResult]:
    """Return the result from each of two divergent cases that shows their gap for `reason`."""
    first, second = _select_merits(first), _select_merits(second)
    if reason == "penalty":
        one, other = (next(r for r in results if r.penalty_kinds - {"other"}) for results in (first, second))
        return one, other
    if reason == "amount":
        first, second = _select_fines(first), _select_fines(second)
    get_value = _get_log_fine if reason == "amount" else _get_severity
    extremes = ((min(results, key=get_value), max(results, key=get_value)) for results in (first, second))
    one, other = min(product(*extremes), key=lambda pair: abs(get_value(pair[0]) - get_value(pair[1])))
    return one, other


@cache_per_rules()
def load_severity_scales() -> dict[str, tuple[str, float]]:
    """Return the scale name and the severity of each outcome on the merits."""
    scales = load_rules("groups")["divergence"]["scales"]
    return {outcome: (name, value) for name, scale in scales.items() for outcome, value in scale.items()}


def _select_merits(results: Sequence[PartyResult]) -> list[PartyResult]:
    """Return the `results` on the merits that are on the scale of the first one."""
    scales = load_severity_scales()
    merits = [result for result in results if result.outcome in scales]
    return [result for result in merits if scales[result.outcome][0] == scales[merits[0].outcome][0]]


def _select_fines(results: Sequence[PartyResult]) -> list[PartyResult]:
    """Return the fines or awards for this charge alone that are in the currency of the first one."""
    fines = [r for r in results if r.amount_used and not r.amount_shared and r.penalty_kind in ("fine", None)]
    return [result for result in fines if result.currency_code == fines[0].currency_code]


def _get_severity(result: PartyResult) -> float:
    return load_severity_scales()[result.outcome][1]


def _get_log_fine(result: PartyResult) -> float:
    return float(np.log10(result.amount_used or 1))


def _compute_ranges(values_by_case: Sequence[Sequence[float]]) -> Floats:
    return np.array([(min(v, default=0), max(v, default=0)) for v in values_by_case], float).reshape(-1, 2)


def _encode_categories(values: Sequence[str | None]) -> Integers:
    code_by_value: dict[str, int] = {}
    return np.array(
        [-1 if value is None else code_by_value.setdefault(value, len(code_by_value)) for value in values],
        int,
    )
