"""A precedent as a vote cites it: its reference, a quotation and its standing result."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from precedentes.drafting.holdings import Holding, Side, Topic, select_holding
from precedentes.drafting.references import format_reference
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import NO_PENALTY, Outcome, Sanction, StandingSanction
from precedentes_core.domain.ids import get_source_key
from precedentes_core.stores import cases
from search.analytics.outcomes.matter_records import fetch_matter_records
from search.context import SearchContext

OUTCOMES_BY_SIDE: dict[Side, tuple[Outcome, ...]] = {
    "supporting": (
        "imposed", "upheld", "reduced", "increased", "imposed_on_appeal", "not_heard", "granted",
        "partly_granted", "accounts_irregular", "accounts_regular_with_reservations",
    ),
    # A time bar says nothing about the charge.
    "contrary": (*(outcome for outcome in NO_PENALTY if outcome != "time_barred"), "denied"),
}  # fmt: skip


class CitedDocument(BaseModel):
    id: str = Field(description="Of one of its cases.")
    reference: str = Field(description="In the form of ABNT NBR 6023.")

    @classmethod
    def from_case(cls, case: Case) -> CitedDocument:
        return cls(id=case.id, reference=format_reference(case))


class PrecedentEntry(BaseModel):
    id: str = Field(description="Of the case that was found or chosen.")
    title: str
    ruling: CitedDocument = Field(description="The quoted ruling: the appeal, if that reversed the result.")
    quotation: Holding | None = Field(description="Null if no passage is certainly the court's own.")
    sanctions: list[StandingSanction] = Field(description="The standing result of each party.")
    decided_in: list[CitedDocument] = Field(description="The other rulings that gave these results.")
    needs_review: bool = Field(description="The results may be misread, or changed by an unmatched appeal.")
    is_restricted: bool
    is_chosen: bool = False

    def list_case_ids(self) -> list[str]:
        return [self.id, *(document.id for document in (self.ruling, *self.decided_in))]


def classify_rows(rows: Iterable[Sanction]) -> Side | None:
    """Return "supporting" if a row upholds the charge, "contrary" if one rejects it, and otherwise None."""
    outcomes = {row.outcome for row in rows}
    return next((side for side, listed in OUTCOMES_BY_SIDE.items() if outcomes.intersection(listed)), None)


def build_entry(
    context: SearchContext, case: Case, rows: Sequence[StandingSanction], topic: Topic
) -> PrecedentEntry:
    """Build the entry of `case`, whose standing `rows` concern `topic`.

    The reasoning of a reversed ruling no longer stands, and a notice has none, so the ruling that gave
    `rows` is quoted instead.
    """
    side = classify_rows(rows)
    deciding_ids = list(dict.fromkeys(row.decided_in for row in rows if row.decided_in))
    deciding = cases.fetch_cases(context.scope, context.generation, deciding_ids)
    others = {key: other for key, other in deciding.items() if not _is_same_document(other, case)}
    ruling, ruling_cases = case, [case]
    if classify_rows(case.own_sanctions) != side or not case.own_sanctions:
        agreeing_ids = (row.decided_in or "" for row in rows if classify_rows([row]) == side)
        if ruling_id := next((key for key in agreeing_ids if key in others), None):
            ruling = others.pop(ruling_id)
            source_cases = cases.fetch_document_cases(
                context.scope, context.generation, get_source_key(ruling_id)
            )
            ruling_cases = [other for other in source_cases if _is_same_document(other, ruling)]
        elif not any(classify_rows([row]) == side for row in case.own_sanctions):
            ruling_cases = []  # staff entered another result than the one that its text argues for
    records = fetch_matter_records(context.scope, context.generation, {case.family})
    results = records.list_results(case.copy_with_changes(standing_sanctions=tuple(rows)))
    return PrecedentEntry(
        id=case.id,
        title=case.title,
        ruling=CitedDocument.from_case(ruling),
        quotation=select_holding(ruling_cases, topic, side),
        sanctions=sorted(rows, key=lambda row: classify_rows([row]) != side),
        decided_in=list(map(CitedDocument.from_case, others.values())),
        needs_review=any(result.needs_review for result in results),
        is_restricted="restrito" in (case.access, ruling.access),
    )


def _is_same_document(first: Case, second: Case) -> bool:
    return (first.source, first.part) == (second.source, second.part)
