"""Routes for staff corrections of a wrong split, norm or outcome."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query
from pydantic import BaseModel, Field

from indexer.cases.correction_store import load_corrections
from indexer.cases.corrections import (
    AnchoredCorrection,
    Correction,
    apply_split_corrections,
    follow_case_successor,
)
from indexer.cases.resplit import get_start_offsets
from indexer.intake import dispatch
from indexer.intake.updates import get_source
from precedentes.api.dependencies import Caller, ReadScope, WriteScope
from precedentes.api.statuses import DocumentStatus
from precedentes.services import corrections as correction_service
from precedentes_core.stores import catalog
from precedentes_core.stores.case_history import CaseHistory, load_history_summaries
from search import views
from search.reader.assembly import fetch_sibling_cases
from search.request import CaseId
from search.results import CaseView

router = APIRouter(prefix="/cases/{case_id}", tags=["corrections"])

CasePath = Annotated[CaseId, Path()]
ConfirmQuery = Annotated[
    bool,
    Query(description="Proceed although other corrections would stop applying. Otherwise that is a 409."),
]


class StoredCorrection(AnchoredCorrection):
    matches: bool = Field(description="False while it applies to no current case.")
    candidate_ids: tuple[str, ...] = Field(description="The cases that hold the corrected case's text.")


class DocumentCorrections(BaseModel):
    corrections: list[StoredCorrection]
    successor_ids: tuple[str, ...] = Field(description="The cases that hold the requested case's text.")


class WholeDocument(DocumentCorrections):
    title: str
    text: str
    cases: list[CaseView]
    start_offsets: list[int] = Field(description="Where each infraction starts in `text`, in code points.")


@router.get("/document")
def get_whole_document(scope: ReadScope, case_id: CasePath) -> WholeDocument:
    """The document that a case is part of, parsed again, with its other cases and its corrections."""
    case = views.fetch_case(scope, case_id)
    document = correction_service.load_source_document(scope, case)
    siblings = fetch_sibling_cases(scope, catalog.get_cached_collection(scope.collection).current, case)
    (resplit,), _ = apply_split_corrections(
        [document], load_corrections(scope.collection, [case.source])[case.source]
    )
    return WholeDocument(
        **dict(list_corrections(scope, case_id)),
        title=document.title,
        text=document.text,
        cases=[views.build_case_view(scope, sibling) for sibling in siblings],
        start_offsets=get_start_offsets(resplit),
    )


@router.get("/corrections")
def list_corrections(scope: ReadScope, case_id: CasePath) -> DocumentCorrections:
    """The corrections of the document that a case is part of."""
    row = get_source(scope, views.fetch_case(scope, case_id).document_id)
    history = load_history_summaries(scope.collection, [row.key]).get(row.key, CaseHistory())
    return DocumentCorrections(
        corrections=[
            StoredCorrection(
                **dict(follow_case_successor(anchored, history)),
                matches=anchored.key not in row.unmatched_corrections,
                candidate_ids=history.get_successors(anchored.case_id).ids,
            )
            for anchored in load_corrections(scope.collection, [row.key])[row.key]
        ],
        successor_ids=history.get_successors(case_id).ids,
    )


@router.post("/corrections", status_code=202)
def correct(
    scope: WriteScope,
    caller: Caller,
    case_id: CasePath,
    correction: Annotated[Correction, Body()],
    confirm: ConfirmQuery = False,
    replaces: Annotated[
        str | None, Query(description="The key of a correction that this one replaces.")
    ] = None,
) -> DocumentStatus:
    """Replaces this case's earlier correction of the same kind. It shows once the document is `indexed`."""
    open_case = views.fetch_case if correction.kind == "split" else views.fetch_equivalent_case
    case = open_case(scope, case_id)
    row = correction_service.save_correction(
        scope, case, correction, caller.name, confirm=confirm, replaces=replaces
    )
    dispatch.dispatch_sources(scope.collection, [row])
    return DocumentStatus.from_source(row)


@router.delete("/corrections/{key}", status_code=202)
def undo_correction(
    scope: WriteScope, case_id: CasePath, key: str, confirm: ConfirmQuery = False
) -> DocumentStatus:
    row = correction_service.delete_correction(
        scope, get_source(scope, views.fetch_case(scope, case_id).document_id), key, confirm=confirm
    )
    dispatch.dispatch_sources(scope.collection, [row])
    return DocumentStatus.from_source(row)
