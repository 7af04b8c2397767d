"""The unit that outcome statistics count: one party's standing result on one charge."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import (
    INDETERMINATE_OUTCOMES,
    NO_PENALTY,
    SETTLEMENT_OUTCOMES,
    Outcome,
    PenaltyKind,
    Sanction,
    StandingSanction,
)
from precedentes_core.formats.folding import to_comparison_key
from precedentes_core.legal.rule_files import load_rules
from search.analytics.outcomes.prices import Adjustment, PriceIndex, normalize_currency

Payment = Literal["stated", "zero", "unknown", "not_applicable"]

# Of several penalties for one charge, the first in this tuple is the principal one.
_PENALTY_PRECEDENCE: tuple[PenaltyKind, ...] = (
    "fine",
    "restitution",
    "ban",
    "suspension",
    "warning",
    "other",
)


class Penalty(BaseModel):
    penalty_kind: PenaltyKind | None
    amount: float | None = Field(description="As it was decided.")
    currency: str | None
    term_months: float | None = None


class PartyResult(Penalty):
    """One party's standing result on one charge."""

    party: str | None
    charge: str | None = Field(description="The ruling's words for the conduct.")
    norms: tuple[str, ...] = Field(description="The ids of the provisions named for this charge.")
    outcome: Outcome
    penalized: bool | None = Field(description="Null unless it is a conviction or a release from the charge.")
    amount_shared: bool
    additional_penalties: list[Penalty] = Field([], description="Imposed on the party for the same charge.")
    before_appeal: Penalty | None = Field(description="The first instance's penalty, if it is known.")
    appealed: bool
    amount_offered: float | None = Field(description="In a settlement.")
    date: datetime.date | None = Field(description="Of the ruling that set the penalty.")
    needs_review: bool = Field(False, description="It may be misread, or changed by an unmatched appeal.")
    payment: Payment = Field("not_applicable", description="How it counts in the amounts.")
    adjustment: Adjustment | None = Field(None, description="Null if no index table applies.")
    amount_used: float | None = Field(None, description="The amount or rejected offer, times the factor.")

    @property
    def is_settlement(self) -> bool:
        return self.outcome in SETTLEMENT_OUTCOMES

    @property
    def is_fine(self) -> bool:
        """Whether it states a positive fine. A record may state an amount without its kind."""
        return bool(self.amount and self.penalized and self.penalty_kind in ("fine", None))

    @property
    def penalty_kinds(self) -> set[PenaltyKind]:
        kinds = {penalty.penalty_kind for penalty in (self, *self.additional_penalties)}
        return {kind for kind in kinds if kind and kind != "none"}

    @property
    def currency_code(self) -> str:
        return normalize_currency(self.currency or "BRL")


def build_case_row(case: Case) -> StandingSanction:
    """Return the outcome of `case` as a whole, in the form of a standing row."""
    return StandingSanction(
        None,
        case.outcome,
        case.penalty_kind,
        case.amount,
        case.currency,
        decided_in=case.decided_in,
        amount_shared=case.amount_shared,
    )


def list_standing_rows(case: Case) -> list[StandingSanction]:
    """Return the decided rows of `case`. An outcome that a person stated overrides the parsed rows."""
    if case.outcome == "pending":
        return []
    if case.outcome == "mixed":
        return [row for row in case.standing_sanctions if row.outcome not in (None, *INDETERMINATE_OUTCOMES)]
    rows = [replace(row, outcome=row.outcome or case.outcome) for row in case.standing_sanctions]
    if case.outcome_stated:
        rows = [row for row in rows if row.outcome == case.outcome]
    return rows or [build_case_row(case)]


def is_judged(case: Case) -> bool:
    """Return whether `case` has a result other than a decision on an offer to settle."""
    return any(row.outcome not in SETTLEMENT_OUTCOMES for row in list_standing_rows(case))


def group_charge_rows(rows: Sequence[StandingSanction]) -> Iterator[list[StandingSanction]]:
    """Yield the rows of each party and charge, with the principal penalty first.

    Two penalties of the principal kind that differ in size belong to two charges.
    """
    rows_by_charge: dict[tuple[object, ...], list[StandingSanction]] = defaultdict(list)
    for row in dict.fromkeys(rows):
        party = to_comparison_key(row.party or "")
        rows_by_charge[party, row.infraction, row.norms, row.outcome in SETTLEMENT_OUTCOMES].append(row)
    for charge_rows in rows_by_charge.values():
        first, *others = sorted(charge_rows, key=_get_penalty_rank)
        rank = _get_penalty_rank(first)
        yield [first, *(row for row in others if rank < _get_penalty_rank(row) < len(_PENALTY_PRECEDENCE))]
        # Rows that name no party may be about different parties, even if they are alike.
        sizes = {(first.amount_final, first.term_months)}
        for row in others:
            is_separate = (row.amount_final, row.term_months) not in sizes or not row.party
            if _get_penalty_rank(row) == rank and is_separate:
                sizes.add((row.amount_final, row.term_months))
                yield [row]


def build_party_result(rows: Sequence[StandingSanction], date: datetime.date | None) -> PartyResult:
    """Return the result that one group of `group_charge_rows` states."""
    row, *additional_rows = rows
    is_known_before = row.instance > 1 and (row.penalty_kind_first_instance or row.amount_first_instance)
    before_appeal = Penalty(
        penalty_kind=row.penalty_kind_first_instance,
        amount=row.amount_first_instance,
        currency=row.currency,
        term_months=row.term_months_first_instance,
    )
    return PartyResult(
        **dict(_build_penalty(row)),
        party=row.party,
        charge=row.infraction,
        norms=row.norms,
        outcome=row.outcome or "other",
        penalized=_infer_penalized(row),
        amount_shared=row.amount_shared,
        additional_penalties=list(map(_build_penalty, additional_rows)),
        before_appeal=before_appeal if is_known_before else None,
        appealed=row.instance > 1,
        amount_offered=row.amount_offered,
        date=date,
    )


def list_party_results(case: Case) -> list[PartyResult]:
    """Return the results of `case` from its own record. `MatterRecords` adds what needs other records."""
    return [build_party_result(rows, case.date) for rows in group_charge_rows(list_standing_rows(case))]


def value_result(
    result: PartyResult, prices: PriceIndex, priced_outcomes: Collection[str] = ()
) -> PartyResult:
    """Return `result` with its `payment`, `adjustment` and `amount_used`.

    `priced_outcomes` are the outcomes that have an amount among the results that it is compared with.
    """
    payment = _classify_payment(result, result.outcome in priced_outcomes)
    amount = result.amount if payment == "stated" else None
    if result.outcome == "settlement_rejected":
        amount = result.amount_offered or None
    adjustment = prices.get_adjustment(result.currency_code, result.date) if amount else None
    if amount and adjustment:
        amount = round(amount * adjustment.factor, 2)
    changes = {
        "payment": payment,
        "adjustment": adjustment,
        "amount_used": 0.0 if payment == "zero" else amount,
    }
    return result.model_copy(update=changes)


def _build_penalty(row: Sanction) -> Penalty:
    return Penalty(
        penalty_kind=row.penalty_kind,
        amount=row.amount_final,
        currency=row.currency,
        term_months=row.term_months,
    )


def _get_penalty_rank(row: Sanction) -> int:
    kind = row.penalty_kind
    return _PENALTY_PRECEDENCE.index(kind) if kind in _PENALTY_PRECEDENCE else len(_PENALTY_PRECEDENCE)


def _infer_penalized(row: Sanction) -> bool | None:
    if row.outcome in NO_PENALTY:
        return False
    if row.outcome in (*SETTLEMENT_OUTCOMES, "remanded", "moot"):
        return None
    has_penalty = (
        row.penalty_kind in _PENALTY_PRECEDENCE or row.outcome in load_rules("outcomes")["convictions"]
    )
    return has_penalty or None


def _classify_payment(result: PartyResult, outcome_has_amounts: bool) -> Payment:
    """Return how `result` counts in the amounts.

    A ban is not a sum of money, and neither a remand nor a rejected settlement is a final result, so all
    are `not_applicable`.
    """
    if result.outcome == "settlement_rejected":
        return "not_applicable"
    if result.outcome == "settlement_accepted":
        return "stated" if result.amount else "unknown"
    rules = load_rules("outcomes")
    zero_rules, is_final = rules["nothing_to_pay"], result.outcome in rules["best_first"]
    if result.outcome in zero_rules["outcomes"] or result.amount == 0:
        return "zero"
    if result.amount is not None:
        return "stated"
    if result.penalty_kind is None:
        if result.outcome in zero_rules["unless_priced"] and not outcome_has_amounts:
            return "zero"
        return "unknown" if is_final else "not_applicable"
    if result.penalty_kind in zero_rules["penalties"] and is_final:
        return "zero"
    return "unknown" if result.penalty_kind in ("fine", "restitution") else "not_applicable"
