"""The exact score of each candidate's best passage, by BM25 and by vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from precedentes_core.domain.documents import SectionRole
from precedentes_core.domain.passages import Span
from precedentes_core.fitted import Floats
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.vector_codec import quantize_rows
from search.plan import SearchPlan
from search.retrievers import Search, build_bm25_query, build_search_body, get_passage_vector

# A ruling is cited for what it holds, not for what it reports.
OTHER_SECTION_FACTOR = 0.8
_OTHER_ROLES = [role for role in get_args(SectionRole) if role not in ("vote", "headnote")]


@dataclass(frozen=True, slots=True)
class BestPassages:
    """For one signal, the score and the span of each candidate's best passage."""

    scores: Floats  # 0 for a candidate with no matching passage
    spans: list[Span | None]


def build_passage_searches(plan: SearchPlan, case_ids: list[str]) -> dict[str, Search]:
    """Return, by enabled signal, a search that returns the best passage of each of `case_ids`."""
    where = plan.build_passage_filter({"terms": {"case_id": case_ids}})
    queries = {}
    if plan.uses_signal("passage_bm25"):
        queries["passage_bm25"] = {
            "boosting": {
                "positive": build_bm25_query(plan.build_term_clauses("terms"), where),
                "negative": {"terms": {"section": _OTHER_ROLES}},
                "negative_boost": OTHER_SECTION_FACTOR,
            }
        }
    if (vector := get_passage_vector(plan)) is not None:
        parameters = {"field": "vector", "query_value": quantize_rows(vector), "space_type": "cosinesimil"}
        queries["passage_lsa"] = {
            "script_score": {
                "query": match_all_of(where, {"exists": {"field": "vector"}}),
                "script": {"lang": "knn", "source": "knn_score", "params": parameters},
            }
        }
    collapse = {"collapse": {"field": "case_id"}}
    return {
        signal: Search("passage", build_search_body(query, len(case_ids), ["start", "end"]) | collapse)
        for signal, query in queries.items()
    }


def parse_best_passages(signal: str, response: Json, case_ids: Sequence[str]) -> BestPassages:
    hits = {hit["fields"]["case_id"][0]: hit for hit in response["hits"]["hits"]}
    scores = np.array([hits[key]["_score"] if key in hits else np.nan for key in case_ids], np.float64)
    if signal == "passage_lsa":
        scores = 2 * scores - 1  # OpenSearch returns (1 + cosine) / 2
    return BestPassages(
        np.nan_to_num(scores),
        [
            (hit["fields"]["start"][0], hit["fields"]["end"][0]) if (hit := hits.get(key)) else None
            for key in case_ids
        ],
    )
