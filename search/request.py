"""Request models for search."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from precedentes_core.domain.custom_fields import CustomTerm
from precedentes_core.domain.documents import Outcome, PenaltyKind, SectionRole
from precedentes_core.domain.ids import CASE_ID_PATTERN
from precedentes_core.domain.metadata import Label, Labels
from precedentes_core.legal.values import get_currency_code
from precedentes_core.messages import Message
from precedentes_core.validation import check_exactly_one

MAX_QUERY_CHARACTERS = 1_000_000
MAX_DEPTH = 2000
MAX_OFFSET = 200_000
_QUERY_FIELDS = ("text", "like", "expression")
_SCORE_SORTS = (None, "relevance")

CaseId = Annotated[str, StringConstraints(pattern=CASE_ID_PATTERN)]
QueryText = Annotated[str, StringConstraints(min_length=1, max_length=MAX_QUERY_CHARACTERS)]
ExpressionText = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Sort = Literal["relevance", "date", "date_asc", "citations"]


class Filters(BaseModel):
    """A case must pass every filter. Within one, any value will do, except that it must cite every `norm`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    norm: Labels = Field((), description="Citations as typed, or norm ids. A law includes its articles.")
    type: Labels = ()
    outcome: tuple[Outcome, ...] = Field((), max_length=50)
    party: Labels = Field((), description="Names, or consecutive words of them.")
    subject: Labels = ()
    group: Labels = ()
    process_number: Labels = ()
    court: Labels = ()
    rapporteur: Labels = Field((), description="Names, or consecutive words of them.")
    custom_field: tuple[CustomTerm, ...] = Field(
        (), max_length=100, description="`NAME=VALUE`. A case needs one of the values of each name."
    )
    date_from: datetime.date | None = None
    date_to: datetime.date | None = None
    in_force: bool = Field(False, description="Exclude cases under revoked norms.")
    section: tuple[SectionRole, ...] = Field(
        (), max_length=20, description="Only text in these sections matches. A case needs one of them."
    )
    penalty: tuple[PenaltyKind, ...] = Field(
        (), max_length=20, description="One standing sanction must fit this, the amounts and `party`."
    )
    min_amount: Amount | None = Field(None, description="Of one standing sanction, in `currency`.")
    max_amount: Amount | None = None
    currency: Label = Field("BRL", description="Of the amounts. Others are not converted, so never match.")

    @field_validator("currency")
    @classmethod
    def _normalize_currency(cls, spelling: str) -> str:
        if not (code := get_currency_code(spelling)):
            raise ValueError(Message("filter_currency_unknown", "Use a currency code, such as BRL or UFIR"))
        return code

    @model_validator(mode="after")
    def _check_amount_range(self) -> Self:
        if self.max_amount is not None and (self.min_amount or 0) > self.max_amount:
            raise ValueError(Message("amount_range_empty", "`min_amount` must not exceed `max_amount`"))
        return self


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    top: int = Field(10, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    sort: Sort | None = Field(
        None, description="Default: `relevance`. Any other, without a query, lists every case that passes."
    )
    filters: Filters = Field(Filters(), description="Which cases are searched.")
    narrow: Filters = Field(Filters(), description="A post-filter on the ranked cases, by facet value.")
    facets: bool = False
    include_text: bool = Field(True, description="False omits each hit's `text`. Its passages remain.")
    profile: Label | None = Field(
        None, description="Default: the built-in one that suits the query and the collection."
    )
    weights: dict[str, Weight] = Field({}, description="By signal. They override the profile's.")
    fusion: Label | None = Field(None, description="`zscore`, `minmax` or `rrf`.")
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH, description="Candidates from each retriever.")
    rerank: bool = Field(False, description="Rescore the top hits with the cross-encoder.")
    relevant: tuple[CaseId, ...] = Field((), max_length=100, description="Positive relevance feedback.")
    irrelevant: tuple[CaseId, ...] = Field((), max_length=100, description="Negative relevance feedback.")

    @property
    def is_sorted(self) -> bool:
        """Whether the order is by date or by citations, instead of by score."""
        return self.sort not in _SCORE_SORTS


class SearchRequest(Options):
    text: QueryText | None = Field(None, description="Keywords, or a whole case.")
    like: CaseId | None = Field(None, description="An indexed case. Its own process is excluded.")
    expression: ExpressionText | None = Field(
        None, description="Words with operators: `e`, `ou`, `não`, quotes, brackets, `adj`, `prox`, `$`."
    )

    @property
    def has_query(self) -> bool:
        return bool(self.text or self.like or self.expression)

    @model_validator(mode="after")
    def _check_query(self) -> Self:
        check_query_fields(self, self.sort)
        return self


def check_query_fields(request: BaseModel, sort: Sort | None) -> None:
    """Raise `ValueError` unless `request` has one query, or has none and a `sort` by which to browse."""
    if sort in _SCORE_SORTS or any(getattr(request, name) for name in _QUERY_FIELDS):
        check_exactly_one(request, *_QUERY_FIELDS)
