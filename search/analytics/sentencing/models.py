"""Request and response models for sentencing statistics."""

import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from precedentes_core.domain.documents import Outcome, PenaltyKind, SectionRole
from precedentes_core.domain.metadata import Label
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message
from search.analytics.outcomes.party_results import PartyResult
from search.analytics.sentencing.factors import Direction
from search.analytics.sentencing.fines import FineRange
from search.request import Filters


class SentencingRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    provision: Label | None = Field(None, description="The provision broken, as typed or as a norm id.")
    charge: Label | None = Field(None, description="Words that the charge or its case's title must have.")
    party: Label | None = Field(None, description="A name, or consecutive words of it.")
    filters: Filters = Field(Filters(), description="Which cases are read.")
    top: int = Field(50, ge=0, le=10_000, description="How many `rows`. The statistics cover all.")
    offset: int = Field(0, ge=0)
    convictions_only: bool = Field(False, description="Lists only the `rows` with a penalty.")
    factor_matters: int = Field(100, ge=0, le=500, description="How many of the latest are read for factors.")

    @model_validator(mode="after")
    def _require_subject(self) -> Self:
        if not (self.provision or self.charge or self.party):
            raise ValueError(Message("sentencing_subject_missing", "give a provision, a charge or a party"))
        return self


class RulingReference(BaseModel):
    id: str = Field(description="Of the case.")
    document_id: str
    title: str
    court: str | None
    process_number: str | None
    date: datetime.date | None
    rapporteur: str | None


class SentencingRow(PartyResult):
    case: RulingReference


class PenaltyCount(BaseModel):
    penalty_kind: PenaltyKind
    result_count: int
    median_term_months: float | None


class YearSummary(BaseModel):
    year: int | None = Field(description="Of the ruling that set the result.")
    result_count: int
    conviction_count: int
    fines: FineRange | None = Field(description="In the currency of the first of all `fines`.")


class AppealSummary(BaseModel):
    result_count: int = Field(description="The results that an indexed appeal reviewed.")
    outcomes: dict[Outcome, int]
    reduced_fine_count: int = Field(description="Reduced fines with both amounts known.")
    median_reduction: float | None = Field(description="The share of such a fine that was removed.")


class ProvisionCount(BaseModel):
    key: str
    label: str
    result_count: int


class FactorQuotation(BaseModel):
    case: RulingReference
    text: str = Field(description="The sentence, or the part of a long one around the factor.")
    start: int = Field(description="The offset of `text` in the case's text.")
    end: int
    highlight: tuple[int, int] = Field(description="The factor's offsets in `text`.")
    section: SectionRole | None
    page: int | None


class StatedFactor(BaseModel):
    direction: Direction
    factor: str = Field(description="Its key in `factors.toml`.")
    quotations: list[FactorQuotation] = Field(description="One for each matter, latest first.")


class Sentencing(WithWarnings):
    result_count: int = Field(description="One for each party and charge.")
    matter_count: int
    conviction_count: int
    release_count: int = Field(description="Acquitted, overturned or time-barred.")
    penalties: list[PenaltyCount] = Field(description="A result may have several.")
    fines: list[FineRange] = Field(description="One for each currency, most frequent first.")
    years: list[YearSummary]
    appeals: AppealSummary
    provisions: list[ProvisionCount] = Field(description="Those that the results name, most frequent first.")
    factors: list[StatedFactor] = Field(description="Most frequent first, and `other` last.")
    convicted_matter_count: int
    factor_matter_count: int = Field(description="The latest of those, which were read for `factors`.")
    row_count: int = Field(description="Of all pages.")
    rows: list[SentencingRow] = Field(description="Latest first.")
    warnings: list[Message]
