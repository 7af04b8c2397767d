"""Response models for search."""

import datetime
import operator
from typing import Self

from pydantic import BaseModel, Field

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import (
    Outcome,
    Party,
    PenaltyKind,
    Sanction,
    SectionRole,
    StandingSanction,
)
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.message_fields import WithWarnings
from precedentes_core.messages import Message


class Passage(BaseModel):
    text: str
    start: int = Field(description="Where it starts in the case's text.")
    highlights: list[tuple[int, int]] = Field(description="The query's words, as offsets into the passage.")
    section: SectionRole | None = Field(None, description="The role of its part of a ruling.")
    page: int | None = Field(None, description="Where it starts in the original file, if that has pages.")


class NormLabel(BaseModel):
    id: str
    label: str


class CaseView(BaseModel):
    id: str
    document_id: str
    title: str
    document_title: str
    text: str
    pages: tuple[int, ...]
    process_number: str | None
    sei_number: str | None
    number: str | None
    type: str | None
    date: datetime.date | None
    parties: tuple[str, ...]
    subjects: tuple[str, ...]
    norms: tuple[CitedNorm, ...]
    revoked_norms: list[NormLabel]
    outcome: Outcome
    penalty_kind: PenaltyKind | None
    amount: float | None
    currency: str | None
    amount_shared: bool = Field(description="The amount is one fine for several infractions.")
    decided_in: str | None = Field(description="The id of the ruling's first case.")
    outcome_ambiguous: bool = Field(
        description="A ruling may be about this case; staff must match it manually."
    )
    group: str | None
    access: str
    court: str | None
    chamber: str | None
    rapporteur: str | None
    headnote: str | None
    unanimous: bool | None = Field(description="False means by majority.")
    party_roles: tuple[Party, ...]
    related_process_numbers: tuple[str, ...]
    needs_review: bool = Field(description="The ruling's headnote and operative part disagree.")
    sanctions: tuple[StandingSanction, ...] = Field(
        description="For each party, the result that stands after every ruling of the matter."
    )
    appeal_changes: list[Outcome] = Field(
        description="How appeals changed its result, such as `reduced` or `overturned`. Empty if none did."
    )
    own_sanctions: tuple[Sanction, ...] = Field(description="What this case's own document decided.")
    source_url: str | None
    custom_fields: dict[str, tuple[str, ...]]


class LinkedRuling(BaseModel):
    """A document that cites another, is cited by it, or belongs to its matter."""

    document_id: str
    case_id: str = Field(description="The id of its first case.")
    title: str
    court: str | None
    type: str | None
    number: str | None
    process_number: str | None
    date: datetime.date | None
    rapporteur: str | None
    outcomes: list[Outcome] = Field(description="The distinct outcomes that it decided itself.")

    @classmethod
    def from_case(cls, first_case: Case) -> Self:
        return cls(
            **first_case.model_dump(include=set(cls.model_fields) - {"title"}),
            case_id=first_case.id,
            title=first_case.document_title,
            outcomes=list(dict.fromkeys(row.outcome for row in first_case.sanctions if row.outcome)),
        )


class DocumentCitations(BaseModel):
    document_id: str
    cites: list[LinkedRuling]
    unresolved_keys: list[str] = Field(description="Its citations that match no document that you may read.")
    cited_by: list[LinkedRuling] = Field(description="Latest first. Its own matter is left out.")
    history: list[LinkedRuling] = Field(description="The other rulings of its matter, oldest first.")

    def list_case_ids(self) -> list[str]:
        return [ruling.case_id for ruling in (*self.cites, *self.cited_by, *self.history)]


class CaseWithLinks(CaseView):
    history: list[LinkedRuling] = Field(description="The other rulings of its matter, oldest first.")
    cited_by_count: int = Field(description="How many documents of other matters cite its document.")


class Hit(CaseWithLinks):
    text: str = Field(exclude_if=operator.not_, description="Omitted with `include_text: false`.")
    text_length: int = Field(description="In code points, without trailing whitespace.")
    rank: int
    score: float
    signals: dict[str, float] = Field(description="Each signal's share of the score. They add up to it.")
    raw_scores: dict[str, float] = Field(description="The same signals before normalising and weighting.")
    closeness: float = Field(description="From 0 to 1. Unlike the score, it compares across searches.")
    weak: bool
    passages: list[Passage]
    shared_norms: list[NormLabel]
    repeats: list[str] = Field(
        description="Cases of the same matter, or near-identical ones, collapsed into this one."
    )


class FacetValue(BaseModel):
    value: str
    label: str
    count: int


class Results(WithWarnings):
    hits: list[Hit]
    total: int = Field(description="Cases found at this depth. For an expression, all of its matches.")
    ranked_count: int = Field(description="How many of `total` are ranked, and so reachable by `offset`.")
    more_if_deeper: bool
    profile: str
    weights: dict[str, float]
    fusion: str
    depth: int
    generation: int = Field(description="Pages are consistent while this is unchanged.")
    facets: dict[str, list[FacetValue]] | None = None
    warnings: list[Message]
