"""Request models for outcome estimates."""

import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from precedentes_core.domain.metadata import Label, Labels
from precedentes_core.validation import require_exactly_one
from search.analytics.retrieval import Matching
from search.request import CaseId, Filters, QueryText

MIN_PRECEDENTS = 3  # required for any estimate

Side = Literal["payer", "claimant"]
Method = Literal["text", "features"]


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    pays_at_most: float | None = Field(None, ge=0, le=1e15)
    accepts_at_least: float | None = Field(None, ge=0, le=1e15)
    currency: Label = "BRL"


class OutcomeOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Method = Field("text", description="`text` is search's ranking; `features` follows `matching`.")
    matching: Matching = Matching()
    wanted: int = Field(20, ge=MIN_PRECEDENTS, le=200, description="How many precedents to aim for.")
    categories: bool = Field(True, description="Look first among the cases that share the kept rules.")
    filters: Filters = Filters()
    objectives: Labels = Field((), description="What is claimed. Default: what the case says.")
    date: datetime.date | None = Field(None, description="The case's date. Default: its own, or today.")
    as_of: datetime.date | None = Field(None, description="Use only what was decided by then, appeals too.")
    side: Side = Field("payer", description="For whom a result is best or worst.")
    limits: Limits = Limits()


class OutcomesRequest(OutcomeOptions):
    text: QueryText | None = Field(None, description="A new case.")
    like: CaseId | None = Field(None, description="An indexed case. Its own process is excluded.")

    _require_one_query = require_exactly_one("text", "like")
