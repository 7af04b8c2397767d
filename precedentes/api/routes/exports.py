"""Routes that cite a precedent, and export selected precedents as DOCX or XLSX."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from precedentes.api import audit_middleware
from precedentes.api.dependencies import ReadScope
from precedentes.api.routes.corrections import CasePath
from precedentes.exports import EXPORT_FORMATS
from precedentes.exports.formatter import CaseFormatter
from precedentes.services.chosen_cases import fetch_chosen_cases
from precedentes.web.translations import Language
from precedentes_core.legal.norms import format_norm_label
from precedentes_core.stores import catalog
from search import views
from search.request import CaseId

router = APIRouter(tags=["exports"])

MAX_EXPORTED_CASES = 200


class Citation(BaseModel):
    text: str
    norms: dict[str, str] = Field(description="The label of each norm that the case cites, by id.")


class Export(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case_ids: list[CaseId] = Field(
        min_length=1, max_length=MAX_EXPORTED_CASES, description="In output order."
    )
    language: Language = "pt-BR"


@router.get("/cases/{case_id}/citation")
def get_citation(scope: ReadScope, case_id: CasePath, language: Language = "pt-BR") -> Citation:
    case = views.build_case_view(scope, views.fetch_case(scope, case_id))
    return Citation(
        text=CaseFormatter(language).format_citation(case),
        norms={n.id: format_norm_label(n.id) for n in case.norms},
    )


@router.post(
    "/exports/{format}",
    response_class=Response,
    responses={200: {"content": {format.media_type: {} for format in EXPORT_FORMATS.values()}}},
)
def export(scope: ReadScope, request: Request, format: Literal["docx", "xlsx"], chosen: Export) -> Response:
    """Export the chosen cases. Fails if any of them no longer exists, so none is silently left out."""
    found = fetch_chosen_cases(
        scope, catalog.get_cached_collection(scope.collection).current, chosen.case_ids
    )
    audit_middleware.add_audit_details(request, ids=[case.id for case in found])
    content = EXPORT_FORMATS[format].write(
        views.build_linked_views(scope, found), CaseFormatter(chosen.language)
    )
    headers = {"Content-Disposition": f'attachment; filename="precedentes.{format}"'}
    return Response(content, media_type=EXPORT_FORMATS[format].media_type, headers=headers)
