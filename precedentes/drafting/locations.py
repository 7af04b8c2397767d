"""Where a finding is in a draft."""

from pydantic import BaseModel, Field

from precedentes.drafting.holdings import find_page, find_paragraph_number
from precedentes_core.domain.documents import Document


class DraftLocation(BaseModel):
    start: int
    end: int
    page: int | None = Field(description="Null if the file has no pages.")
    paragraph: int | None = Field(description="The number that the draft prints before the paragraph.")


def locate_span(document: Document, start: int, end: int) -> DraftLocation:
    return DraftLocation(
        start=start,
        end=end,
        page=find_page(document.page_starts, start),
        paragraph=find_paragraph_number(document.text, start),
    )
