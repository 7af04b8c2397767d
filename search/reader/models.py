"""Request and response models of the reader."""

import operator
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from precedentes_core.domain.documents import (
    Fragment,
    PageStart,
    Section,
    SectionRole,
    StandingSanction,
)
from precedentes_core.messages import Message
from search.request import QueryText
from search.results import CaseView, LinkedRuling


class ReaderRequest(BaseModel):
    """The query whose matches are located. It may be empty."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: QueryText | None = Field(None, description="Keywords, or a whole case.")
    expression: QueryText | None = Field(None, max_length=2000, description="As in a search.")

    @model_validator(mode="after")
    def _reject_two_queries(self) -> Self:
        if self.text and self.expression:
            raise ValueError(Message("reader_query_ambiguous", "Give `text` or `expression`, not both."))
        return self


class AuthoritiesRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: QueryText = Field(description="A paragraph of the case's document.")
    top: int = Field(10, ge=1, le=100)


class LocatedSpan(BaseModel):
    """A span of a reader's `text`, in code points, with its section and the page of the original file."""

    start: int
    end: int
    section: SectionRole | None
    page: int | None


class Match(LocatedSpan):
    highlights: list[tuple[int, int]] = Field(description="The query's words, as offsets into `text`.")


class Quotation(LocatedSpan):
    case_id: str = Field(description="The case whose reader has this span.")
    text: str
    highlights: list[tuple[int, int]] = Field([], description="As offsets into the quotation.")


@dataclass(frozen=True, slots=True)
class QuotedSanction(StandingSanction):
    """A standing result, and the clause that states it in the ruling `decided_in`."""

    proof: Quotation | None = None


class Charge(BaseModel):
    """One case of the document."""

    id: str
    title: str
    sanctions: list[QuotedSanction] = Field(description="Empty if the case is not in the reader's `text`.")


class Heading(BaseModel):
    start: int
    title: str | None = Field(description="Null where only the start of a section is marked.")
    section: SectionRole


class OutlinePart(BaseModel):
    """A report, a vote or another main part of a ruling, with its footnotes and signatures."""

    role: SectionRole
    start: int
    end: int
    headings: list[Heading]


class NormMention(BaseModel):
    start: int
    end: int
    norm: str = Field(description="A key of `norm_labels`.")


class RulingMention(BaseModel):
    start: int
    end: int
    label: str
    case_id: str | None = Field(description="Of the earliest ruling with that number that you may read.")


class CaseRecord(CaseView):
    text: str = Field("", exclude_if=operator.not_, description="Omitted.")


class ReaderDocument(BaseModel):
    """A case in its whole ruling. Offsets are into `text`, in code points, except those in `case`."""

    case: CaseRecord
    text: str = Field(description="The whole ruling; for another kind of document, the case's text.")
    text_case_id: str = Field(description="The `case_id` of a quotation from `text`.")
    case_fragments: list[Fragment] = Field(
        description="Each span of the case's own text, and as `document_start` its offset in `text`."
    )
    charges: list[Charge]
    outline: list[OutlinePart] = Field(description="Empty unless it is a ruling. The parts cover `text`.")
    sections: tuple[Section, ...]
    page_starts: tuple[PageStart, ...]
    matches: list[Match] = Field(description="In text order.")
    norm_mentions: list[NormMention]
    norm_labels: dict[str, str]
    ruling_mentions: list[RulingMention]
    cites: list[LinkedRuling]
    cited_by_count: int
    timeline: list[LinkedRuling] = Field(description="This document and the other rulings of its matter.")
    timeline_index: int = Field(description="Of this document in `timeline`.")

    def list_linked_case_ids(self) -> list[str]:
        return [ruling.case_id for ruling in (*self.cites, *self.timeline)]


class CitingRuling(LinkedRuling):
    passages: list[Quotation] = Field(description="Where it cites the document, which is highlighted.")


class CitingRulings(BaseModel):
    total: int
    rulings: list[CitingRuling] = Field(description="Latest first.")
