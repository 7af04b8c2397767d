"""Routes that help to write a vote from a file, which is not stored."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from precedentes.api import audit_middleware
from precedentes.api.dependencies import ReadScope
from precedentes.drafting.draft_check import CheckOptions, DraftCheck, check_draft
from precedentes.drafting.table import PrecedentTable, TableOptions, build_precedent_table
from precedentes.exports import EXPORT_FORMATS
from precedentes.exports.formatter import CaseFormatter
from precedentes.exports.table_docx import write_precedent_table
from precedentes.web.translations import Language
from precedentes_core.validation import validate_model

router = APIRouter(tags=["drafting"])

_DOCX_MEDIA_TYPE = EXPORT_FORMATS["docx"].media_type

TableOptionsField = Annotated[
    str, Form(description="JSON with any of `top`, `chosen`, `excluded`, `process_number` and `filters`.")
]
CheckOptionsField = Annotated[
    str, Form(description="JSON with any of `top`, `process_number` and `filters`.")
]


@router.post("/precedent-table")
def create_precedent_table(
    scope: ReadScope, file: UploadFile, options: TableOptionsField = "{}"
) -> PrecedentTable:
    """For each charge of a file: the rulings that upheld and rejected it, quoted, and the range of fines."""
    return build_precedent_table(
        scope, file.file.read(), file.filename or "The file", validate_model(TableOptions, options)
    )


@router.post(
    "/precedent-table/docx", response_class=Response, responses={200: {"content": {_DOCX_MEDIA_TYPE: {}}}}
)
def export_precedent_table(
    scope: ReadScope,
    request: Request,
    file: UploadFile,
    options: TableOptionsField = "{}",
    language: Language = "pt-BR",
) -> Response:
    """The same table as a DOCX file."""
    table = create_precedent_table(scope, file, options)
    audit_middleware.add_audit_details(request, ids=table.list_case_ids())
    return Response(
        write_precedent_table(table, CaseFormatter(language)),
        media_type=_DOCX_MEDIA_TYPE,
        headers={"Content-Disposition": 'attachment; filename="quadro-de-precedentes.docx"'},
    )


@router.post("/draft-check")
def create_draft_check(scope: ReadScope, file: UploadFile, options: CheckOptionsField = "{}") -> DraftCheck:
    """Resolve the rulings that a draft cites, flag its revoked norms, and list close precedents it omits."""
    return check_draft(
        scope, file.file.read(), file.filename or "The file", validate_model(CheckOptions, options)
    )
