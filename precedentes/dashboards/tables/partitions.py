"""The unit in which a table is recomputed: the rows of one matter or of one source."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from precedentes_core.domain.ids import compute_digest, get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json

ROW_FORMAT = 1  # increment it when the content of the rows changes, and every partition is recomputed


@dataclass(frozen=True, slots=True)
class CaseVersion:
    """The identity and version of one public case."""

    id: str
    matter_key: str
    part: str
    ordinal: int
    revision: int  # changes with the text and the metadata
    sequence_number: int  # changes with every write, such as a new outcome

    @property
    def source(self) -> str:
        return get_source_key(self.id)


@dataclass(frozen=True, slots=True)
class Partition:
    """The cases from which some rows of a table are computed."""

    key: str
    stamp: str  # changes when the rows may change
    cases: Sequence[CaseVersion]


@dataclass(frozen=True, slots=True)
class RowContent:
    """The columns of one row, and the keys of the sources that they disclose."""

    sources: Iterable[str]
    columns: Json


def build_partition(table: str, name: str, cases: Sequence[CaseVersion], *inputs: str) -> Partition:
    """Return the partition `name` of `table`, whose stamp covers the revisions of `cases` and `inputs`."""
    key = f"{table}:{compute_digest(name)}"
    revisions = (f"{case.id}:{case.revision}" for case in cases)
    return Partition(key, compute_digest(str(ROW_FORMAT), key, *revisions, *inputs), cases)


def build_public_filter(generation: Generation) -> Json:
    """Return a filter for the cases that a reader with no unit searches."""
    return Scope(generation.collection).build_search_filter()


def fetch_case_versions(generation: Generation) -> list[CaseVersion]:
    """Return the version of every public case, sorted by id."""
    body = {
        "query": build_public_filter(generation),
        "_source": False,
        "docvalue_fields": ["family", "part", "ordinal", "revision"],
        "seq_no_primary_term": True,
    }
    return [
        CaseVersion(
            id=hit["_id"],
            matter_key=hit["fields"]["family"][0],
            part=hit["fields"].get("part", [""])[0],
            ordinal=hit["fields"]["ordinal"][0],
            revision=hit["fields"]["revision"][0],
            sequence_number=hit["_seq_no"],
        )
        for hits in opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=5000)
        for hit in hits
    ]


def group_by_key[T, K](items: Iterable[T], get_key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[get_key(item)].append(item)
    return groups
