"""Routes that record relevance judgements and tune the ranking on them."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field

from precedentes.api.dependencies import AdminScope, Caller, ReadScope
from precedentes_core.stores import catalog
from precedentes_core.validation import require_exactly_one
from search.collection_config import get_collection_config
from search.evaluation import judgements, previews, profile_versions
from search.evaluation.benchmark import QuerySpec
from search.evaluation.previews import Preview, Proposal
from search.evaluation.profile_versions import History
from search.evaluation.trials import list_available_signals, list_default_profiles
from search.fusion import FUSIONS
from search.request import CaseId
from search.signals import SIGNALS

router = APIRouter(tags=["lab"])

ProfileName = Annotated[str, Path(pattern=profile_versions.NAME_PATTERN)]


class Asked(QuerySpec):
    """A query, as it was given to `POST /v1/search`."""

    _require_one_query = require_exactly_one("text", "like", "expression")

    @property
    def question(self) -> QuerySpec:
        return QuerySpec(text=self.text, like=self.like, expression=self.expression)


class Mark(Asked):
    case_id: CaseId
    relevant: bool | None = Field(description="Null clears the caller's mark.")


class Marks(BaseModel):
    marks: dict[str, bool] = Field(description="The caller's own, by case id. True is relevant.")
    unconfirmed: dict[str, bool] = Field(
        description="The caller's marks on cases since divided or merged, by successor id. They do not count."
    )


class SignalView(BaseModel):
    name: str
    description: str
    available: bool = Field(description="False while the collection lacks its model.")


class Signals(BaseModel):
    signals: list[SignalView]
    fusions: list[str]


class Profiles(BaseModel):
    profiles: list[History]
    defaults: list[str] = Field(description="Those that a search of this collection chooses from.")


class NewVersion(Proposal):
    note: str = Field("", max_length=500)


class Rollback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    to: int | None = Field(None, ge=0, description="Default: the version that the active one replaced.")


@router.post("/judgements")
def judge(scope: ReadScope, caller: Caller, mark: Mark) -> Marks:
    """Mark a hit as relevant to a query, or not. The query is stored with the mark, to evaluate on."""
    if mark.relevant is None:
        judgements.delete_judgment(scope, mark.question, mark.case_id, caller.name)
    else:
        grade = judgements.MAX_GRADE * mark.relevant
        judgement = judgements.Judgment(
            question=mark.question, case_id=mark.case_id, grade=grade, author=caller.name
        )
        judgements.save_judgments(scope, [judgement])
    return get_marks(scope, caller, mark)


@router.post("/judgements/lookup")
def get_marks(scope: ReadScope, caller: Caller, query: Asked) -> Marks:
    """The caller's marks for a query."""
    grades = judgements.get_author_grades(scope, query.question, caller.name)
    unconfirmed = judgements.get_unconfirmed_grades(scope, query.question, caller.name)
    return Marks(
        marks={case_id: grade > 0 for case_id, grade in grades.items()},
        unconfirmed={case_id: grade > 0 for case_id, grade in unconfirmed.items()},
    )


@router.get("/signals")
def list_signals(scope: ReadScope) -> Signals:
    available_signals = list_available_signals(catalog.get_cached_collection(scope.collection).current)
    views = [
        SignalView(name=n, description=s.description, available=n in available_signals)
        for n, s in SIGNALS.items()
    ]
    return Signals(signals=views, fusions=list(FUSIONS))


@router.get("/profiles")
def list_profiles(scope: AdminScope) -> Profiles:
    """Every profile with its versions, and whether it has measured worse since a refit."""
    return Profiles(
        profiles=profile_versions.list_histories(scope.collection),
        defaults=list_default_profiles(catalog.get_cached_collection(scope.collection).current),
    )


@router.post("/profiles/{name}/versions", status_code=201)
def save_profile(scope: AdminScope, caller: Caller, name: ProfileName, new: NewVersion) -> History:
    """Save weights as the profile's next version. Searches use it within a second."""
    if "profile" not in new.model_fields_set and name in get_collection_config(scope.collection).all_profiles:
        new = new.model_copy(update={"profile": name})
    return previews.save_proposal(scope, name, new, caller.name, new.note)


@router.post("/profiles/{name}/rollback")
def roll_back_profile(scope: AdminScope, name: ProfileName, rollback: Rollback | None = None) -> History:
    return profile_versions.roll_back_profile(scope.collection, name, rollback.to if rollback else None)


@router.delete("/profiles/{name}", status_code=204)
def delete_profile(scope: AdminScope, name: ProfileName) -> None:
    """Delete a named profile and all its versions. A built-in profile can only be rolled back."""
    profile_versions.delete_profile(scope.collection, name)


@router.post("/tuning/preview")
def preview_weights(scope: AdminScope, proposal: Proposal) -> Preview:
    """What these weights score on the judgements. Only switching a signal on or off searches again."""
    return previews.preview_proposal(scope, proposal)
