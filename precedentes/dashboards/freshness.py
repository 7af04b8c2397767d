"""Detection of stale precedent lists.

Every write to a case (a new text, an outcome or a group) raises its sequence number in the index. A list is
fresh while its infraction and its precedents keep the numbers that they had when it was built.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from precedentes_core.domain.ids import compute_digest
from precedentes_core.domain.scope import ALL_STAFF
from precedentes_core.settings import get_settings
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.precedent_lists import PrecedentListState, get_precedent_list_states
from search.collection_config import get_collection_config
from search.profiles import BUILT_IN_PROFILES

COMPLETE_REFRESH_KEY = "whole"  # the row that records the last complete refresh
MAX_GROWTH_FACTOR = 1.1  # a list is rebuilt once the collection has grown by this factor

# Matches a draft or duplicate whose replacement all its readers can see. Dashboards does not identify the
# caller, so this approximates `Scope.searchable`.
_REPLACEMENT_VISIBLE_SCRIPT = "doc['replaced_for'].containsAll(doc['audience'])"
REPLACED_QUERY: Json = {
    "bool": {
        "filter": {"exists": {"field": "replaced_for"}},
        "should": [
            {"term": {"replaced_for": ALL_STAFF}},
            {"script": {"script": {"source": _REPLACEMENT_VISIBLE_SCRIPT}}},
        ],
        "minimum_should_match": 1,
    }
}
_NOT_REPLACED_QUERY: Json = {"bool": {"must_not": REPLACED_QUERY}}


@dataclass(frozen=True, slots=True)
class IndexSnapshot:
    """The ranking configuration and the cases' sequence numbers at one point in time."""

    ranking_hash: str  # changes with the models and the weights
    sequence_numbers: dict[str, int]  # the sequence number of each case that should have a list
    state: str

    @classmethod
    def from_generation(cls, generation: Generation) -> Self:
        opensearch.refresh_index(generation.index)
        ranking_hash = _hash_ranking_config(generation)
        body = {"query": _NOT_REPLACED_QUERY, "_source": False, "seq_no_primary_term": True}
        pages = opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=5000)
        sequence_numbers = {hit["_id"]: hit["_seq_no"] for hits in pages for hit in hits}
        return cls(
            ranking_hash,
            sequence_numbers,
            _hash_state(ranking_hash, len(sequence_numbers), sum(sequence_numbers.values())),
        )

    def compute_stamp(self, case_id: str, precedents: Sequence[str]) -> str:
        """Return a hash of the ranking and of the sequence numbers of a case and its `precedents`."""
        return compute_digest(
            self.ranking_hash,
            *(str(self.sequence_numbers.get(listed_id)) for listed_id in (case_id, *precedents)),
        )

    def is_fresh(self, listing: PrecedentListState) -> bool:
        outgrown = len(self.sequence_numbers) > MAX_GROWTH_FACTOR * listing.cases
        return not outgrown and listing.stamp == self.compute_stamp(listing.key, listing.precedents)


def has_stale_lists(generation: Generation) -> bool:
    """Return whether any precedent list of `generation` needs a refresh.

    It compares sums rather than cases, so it is cheap enough for every periodic requeue.
    """
    body = {"query": _NOT_REPLACED_QUERY, "size": 0, "aggs": {"writes": {"stats": {"field": "_seq_no"}}}}
    sequence_stats = opensearch.search_index(generation.index, body)["aggregations"]["writes"]
    table = get_precedent_list_states(generation.collection)
    last_refresh = table.get_row(COMPLETE_REFRESH_KEY)
    if last_refresh is None or last_refresh.state != _hash_state(
        _hash_ranking_config(generation), sequence_stats["count"], int(sequence_stats["sum"])
    ):
        return True
    return bool(table.count_rows({"bool": {"must_not": {"term": {"stamp": ""}}}}) != sequence_stats["count"])


def _hash_state(ranking_hash: str, case_count: int, sequence_number_sum: int) -> str:
    return compute_digest(ranking_hash, str(case_count), str(sequence_number_sum))


def _hash_ranking_config(generation: Generation) -> str:
    profiles = (get_collection_config(generation.collection).get_profile(name) for name in BUILT_IN_PROFILES)
    return compute_digest(
        generation.uid, str(get_settings().weights), *(p.model_dump_json() for p in profiles)
    )
