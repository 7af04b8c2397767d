"""The route for sentencing statistics."""

from fastapi import APIRouter

from precedentes.api.dependencies import ReadScope
from search.analytics.sentencing.models import Sentencing, SentencingRequest
from search.analytics.sentencing.summary import summarize_sentencing

router = APIRouter(tags=["outcomes"])


@router.post("/sentencing")
def get_sentencing(scope: ReadScope, request: SentencingRequest) -> Sentencing:
    """The standing penalties for a provision, a charge or a party, with appeals and stated factors."""
    return summarize_sentencing(scope, request)
