"""Response models for outcome estimates."""

import datetime

from pydantic import BaseModel, Field

from precedentes_core.domain.documents import Outcome, PenaltyKind
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from search.analytics.association_rules.categories import Category
from search.analytics.case_features import NormLevel
from search.analytics.outcomes.party_results import PartyResult, Payment
from search.analytics.outcomes.prices import Adjustment
from search.analytics.outcomes.request import Limits, Method, Side
from search.analytics.retrieval import Step


class Precedent(BaseModel):
    id: str
    document_id: str
    title: str
    type: str | None
    number: str | None
    process_number: str | None
    date: datetime.date | None
    parties: tuple[str, ...]
    outcome: Outcome
    penalty_kind: PenaltyKind | None
    amount: float | None = Field(description="As it was decided.")
    currency: str | None
    amount_shared: bool
    similarity: float = Field(description="From 0 to 1.")
    recency: float = Field(description="Halves with 8 years of age, for full-length rulings. Otherwise 1.")
    payment: Payment = Field(description="Of the case as a whole. The figures use `results`.")
    adjustment: Adjustment | None = Field(description="Null if no index table applies to `amount`.")
    amount_used: float | None = Field(description="`amount` times the factor, or 0. Null if it has none.")
    results: list[PartyResult] = Field(description="One for each party and charge.")

    @property
    def relevance(self) -> float:
        return self.similarity * self.recency


class OutcomeLikelihood(BaseModel):
    outcome: Outcome
    cases: int = Field(description="The precedents in which a party had this outcome.")
    result_count: int = Field(description="The parties and charges that had it.")
    share: float = Field(description="Of the results, weighted by similarity and recency.")
    probability: float = Field(description="Of this outcome, given the case's text.")


class WeightedCase(BaseModel):
    id: str
    title: str
    outcome: Outcome
    weight: float = Field(description="Its regression weight, which may be negative.")


class ProbabilityModel(BaseModel):
    """An outcome's probability is proportional to max(`floor`, its cases' total weight) ** `exponent`."""

    floor: float
    exponent: float
    cases: list[WeightedCase] = Field(description="Largest weight first.")


class Interval(BaseModel):
    low: float
    high: float


class Chance(BaseModel):
    probability: float = Field(description="A share of the results, weighted by similarity and recency.")
    interval: Interval = Field(description="Its 95% confidence interval.")
    matching_count: int
    result_count: int
    precedent_count: int


class Point(BaseModel):
    id: str
    party: str | None
    similarity: float
    amount: float = Field(description="At the index table's last date, if there is one.")
    weight: float = Field(description="Its part of its precedent's (similarity * recency) ** exponent.")


class Cluster(Interval):
    typical: float = Field(description="Its weighted median.")
    share: float
    cases: int


class Alternative(BaseModel):
    amount: float
    utility: float = Field(description="The amount, negative for whoever pays.")
    id: str = Field(description="The precedent with this result.")


class Amounts(BaseModel):
    currency: str
    restitution: bool = Field(description="Restitution follows the damage, so it is kept apart from fines.")
    settlement: bool = Field(description="Amounts agreed in settlements, which are not penalties.")
    valued_at: datetime.date | None = Field(description="The date to which the index table brought them.")
    nothing_to_pay: float = Field(description="The weighted share of results that ended at zero.")
    weight_exponent: int = Field(description="The power of similarity in each point's `weight`.")
    range: Interval = Field(description="The weighted 10th to 90th percentile, with the cases at zero.")
    range_if_paid: Interval = Field(description="The same, among those with something to pay.")
    batna: Alternative = Field(description="The best result among the precedents.")
    watna: Alternative = Field(description="The worst.")
    mlatna: Alternative = Field(description="0 if a release is likelier than not, else `median_if_paid`.")
    median_if_paid: Alternative = Field(description="The weighted median of the non-zero amounts.")
    expected: float = Field(description="Their weighted mean, times 1 - `nothing_to_pay`.")
    limits: Limits = Field(description="The limits that bound `zopa`.")
    zopa: Interval | None = Field(description="Between best and worst, within the limits. Null if empty.")
    clusters: list[Cluster] = Field(description="Largest weight first.")
    points: list[Point]


class RejectedOffers(BaseModel):
    currency: str
    valued_at: datetime.date | None
    weight_exponent: int
    median: float
    range: Interval = Field(description="The weighted 10th to 90th percentile.")
    points: list[Point]


class Settlement(WithWarnings):
    agreed: Amounts | None = Field(None, description="In their most frequent currency.")
    rejected: RejectedOffers | None = None
    zone: Interval | None = Field(
        None, description="The agreed range above the median rejected offer, within the limits."
    )
    precedents: list[Precedent] = Field(description="Decisions on offers to settle, most similar first.")
    warnings: list[Message]


class Hierarchy(BaseModel):
    level: NormLevel = Field(description="Where norms were compared in the end.")
    steps: list[Step] = Field(description="Each level tried, in order.")


class Outlook(WithWarnings):
    enough: bool = Field(description="False with too few similar judgments. No figure of them is given then.")
    side: Side
    method: Method
    outcomes: list[OutcomeLikelihood] = Field([], description="Most likely first.")
    probability_model: ProbabilityModel | None = Field(None, description="Null where probability is share.")
    penalty: Chance | None = Field(None, description="That a party is penalized on a charge.")
    ban: Chance | None = Field(None, description="That it is banned or suspended.")
    most_likely: Outcome | None = None
    best: Outcome | None = None
    worst: Outcome | None = None
    amounts: list[Amounts] = Field([], description="One for each currency that has enough cases.")
    settlement: Settlement | None = Field(None, description="Null without a similar offer to settle.")
    precedents: list[Precedent] = Field(description="Judged cases, most similar first.")
    hierarchy: Hierarchy | None
    category: Category | None
    warnings: list[Message]
