"""The citations of a query's candidates.

They are read at each search, under the reader's scope and the query's date limit and exclusions. A matter's
citations of itself count only in `CitationEvidence.counts`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from precedentes_core.fitted import Floats
from precedentes_core.fitted.arrays import Integers
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from search.candidate_records import CandidateRecord
from search.plan import SearchPlan
from search.retrievers import Search, build_search_body

CITING_HITS_PER_RETRIEVER = 20  # the rulings that these cite become candidates


@dataclass(frozen=True, slots=True)
class CitingText:
    """The text around a citation, which shares terms with the query."""

    score: float  # by BM25
    keys: Sequence[str]
    matter_key: str  # of the citing ruling


@dataclass(frozen=True, slots=True)
class CitationEvidence:
    """The citations of each candidate, by candidate position."""

    matter_indexes: Integers  # numbers the distinct matters of the candidates
    edges: Integers  # a row for each citing matter's index and cited candidate's position
    citing_scores: Floats  # of the best text that cites it, or 0
    counts: Floats  # the rulings that cite it, or 0 if `authority` is disabled


def build_citing_case_search(plan: SearchPlan, citation_hits: Sequence[Json]) -> Search:
    """Return a search for those cases of `citation_hits` whose citations count."""
    ids = sorted({hit["fields"]["case_id"][0] for hit in citation_hits})
    query = match_all_of(plan.citing_filter, {"terms": {"id": ids}})
    return Search("case", build_search_body(query, len(ids), ["id", "family"]))


def parse_citing_texts(citation_hits: Sequence[Json], response: Json) -> list[CitingText]:
    """Return the `citation_hits` whose cases are in the `response` to `build_citing_case_search`."""
    matter_keys = {hit["fields"]["id"][0]: hit["fields"]["family"][0] for hit in response["hits"]["hits"]}
    return [
        CitingText(hit["_score"], hit["fields"].get("cited_keys", ()), matter_key)
        for hit in citation_hits
        if (matter_key := matter_keys.get(hit["fields"]["case_id"][0]))
    ]


def select_cited_keys(
    citing_records: Sequence[CandidateRecord], text_key_lists: Iterable[Sequence[str]], count: int
) -> set[str]:
    """Return the 2 × `count` keys that `citing_records` cite most, and `count` from `text_key_lists`."""
    frequencies = Counter(chain.from_iterable(record.cited_keys for record in citing_records))
    text_keys = dict.fromkeys(chain.from_iterable(text_key_lists))
    return {*(key for key, _ in frequencies.most_common(2 * count)), *list(text_keys)[:count]}


def build_count_search(plan: SearchPlan, records: Sequence[CandidateRecord]) -> Search | None:
    """Return a search that counts the citations of the candidates with `records`, if `authority` needs it."""
    if not plan.uses_signal("authority"):
        return None
    if not (keys := sorted({key for record in records for key in record.citation_keys})):
        return None
    field = "cited_rulings.key"  # only a document's first case has it
    body = {
        "query": match_all_of(plan.citing_filter, {"terms": {field: keys}}),
        "size": 0,
        "track_total_hits": False,
        "aggs": {"keys": {"terms": {"field": field, "include": keys, "size": len(keys)}}},
    }
    return Search("case", body)


def build_evidence(
    records: Sequence[CandidateRecord], citing_texts: Sequence[CitingText], count_response: Json | None
) -> CitationEvidence | None:
    """Return the citations of the candidates with `records`, or None if none is cited."""
    matter_keys = [record.matter_key for record in records]
    positions_by_key: dict[str, list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        for key in record.citation_keys:
            positions_by_key[key].append(position)

    def find_cited(keys: Iterable[str], citing_matter_key: str) -> list[int]:
        cited = {position for key in keys for position in positions_by_key.get(key, ())}
        return [position for position in cited if matter_keys[position] != citing_matter_key]

    citing_scores, counts = np.zeros(len(records)), np.zeros(len(records))
    for text in reversed(citing_texts):  # the best is assigned last
        for position in find_cited(text.keys, text.matter_key):
            citing_scores[position] = text.score
    for bucket in count_response["aggregations"]["keys"]["buckets"] if count_response else ():
        counts[positions_by_key[bucket["key"]]] += bucket["doc_count"]
    cited_keys: dict[str, set[str]] = defaultdict(set)
    for record in records:
        cited_keys[record.matter_key].update(record.cited_keys)
    matter_indexes = {key: index for index, key in enumerate(cited_keys)}
    edges = [
        (matter_indexes[matter_key], position)
        for matter_key, keys in cited_keys.items()
        for position in find_cited(keys, matter_key)
    ]
    if not (edges or citing_scores.any() or counts.any()):
        return None
    return CitationEvidence(
        np.array([matter_indexes[key] for key in matter_keys]),
        np.array(edges, np.int64).reshape(-1, 2),
        citing_scores,
        counts,
    )
