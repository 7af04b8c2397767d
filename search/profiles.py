"""Ranking profiles: signal weights and parameters, which differ by the kind of query and of collection."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from precedentes_core.errors import get_registered
from precedentes_core.legal.tokens import extract_terms
from search.fusion import FUSIONS

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# The maximum term count of a keyword query, by final character: a full sentence is more likely a case.
MAX_KEYWORD_TERMS_BY_PUNCTUATION = {"?": 30, ".": 10}
MAX_KEYWORD_TERMS = 16
MAX_KEYWORD_CHARACTERS = 5000
MAX_POINT_CHARACTERS = 2000  # about two paragraphs


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: dict[str, Weight] = Field(description="By signal. An omitted signal is disabled.")
    fusion: str = Field("zscore", description="How signals are normalized and combined.")
    depth: int = Field(100, ge=1, le=5000, description="Candidates from each retriever.")
    keyword_depth: int | None = Field(None, ge=1, le=5000, description="Replaces `depth` for keywords.")
    query_terms: int = Field(48, ge=1, le=1000, description="How many of the query's terms BM25 gets.")
    even_terms: bool = Field(False, description="Weight terms equally, not by position and topicality.")
    term_weighting: Literal["opening", "frequency", "topicality"] = Field(
        "opening", description="What makes a query term important, besides its rarity."
    )
    pair_weight: Weight = Field(0, description="The weight of two adjacent query terms.")
    retrieves_passages: bool = Field(True, description="Passage signals also propose candidates.")
    vote_weights: dict[str, Weight] = Field(
        {"bm25": 1, "passage_bm25": 2}, description="By text signal: what `cited_by_similar` calls similar."
    )
    vote_sharpness: float = Field(1, ge=0, le=10, description="How much more the most similar rulings count.")
    neighbours: int = Field(10, ge=1, le=100, description="Nearest candidates used by the `support` signal.")
    hub_penalty: Weight = Field(1.0, description="The `support` penalty for a candidate in a dense region.")
    rerank_depth: int = Field(30, ge=1, le=200, description="Top hits that the cross-encoder rescores.")
    logit_worth: Weight = Field(1.5, description="The weight of one logit, in score standard deviations.")

    @field_validator("fusion")
    @classmethod
    def _validate_fusion(cls, name: str) -> str:
        get_registered(FUSIONS, name, kind="fusion")
        return name


BUILT_IN_PROFILES: dict[str, Profile] = {
    # The cross-encoder was trained on short questions, so it gets a low weight for a whole case.
    "case": Profile(
        weights={"bm25": 0.5, "whitened": 0.75, "lsa": 2, "norms": 0.1, "support": 0.25},
        query_terms=32,
        logit_worth=0.1,
    ),
    "keywords": Profile(weights={"bm25": 2, "encoder": 0.8, "feedback": 0.6}, even_terms=True),
    # These two serve a collection of long texts.
    "point": Profile(
        weights={"bm25": 1, "passage_bm25": 2, "passage_lsa": 1, "cited_by_similar": 2, "citing_text": 1},
        keyword_depth=50,
        term_weighting="frequency",
        pair_weight=0.5,
        vote_weights={"bm25": 1, "lsa": 1, "passage_bm25": 2, "passage_lsa": 1},
    ),
    "report": Profile(
        weights={
            "bm25": 0.1,
            "lsa": 3,
            "passage_bm25": 0.25,
            "cited_by_similar": 1.5,
            "authority": 0.5,
            "norms": 0.3,
        },
        query_terms=128,
        term_weighting="topicality",
        retrieves_passages=False,
        vote_weights={"lsa": 2, "passage_bm25": 1},
        vote_sharpness=2,
        logit_worth=0.1,
    ),
}
SHORT_TEXT_PROFILES = ("case", "keywords")


def is_keyword_query(text: str) -> bool:
    """Return whether `text` is a few words or a question, rather than a statement of a case or a point."""
    text = text.strip()
    max_terms = MAX_KEYWORD_TERMS_BY_PUNCTUATION.get(text[-1:], MAX_KEYWORD_TERMS)
    return len(text) <= MAX_KEYWORD_CHARACTERS and len(extract_terms(text)) <= max_terms


def select_profile_name(text: str, *, is_keywords: bool, has_long_texts: bool) -> str:
    """Return the name of the built-in profile for the query `text` and the kind of collection."""
    if has_long_texts:
        return "point" if is_keywords or len(text) <= MAX_POINT_CHARACTERS else "report"
    return "keywords" if is_keywords else "case"
