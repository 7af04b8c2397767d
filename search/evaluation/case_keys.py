"""The identifiers of indexed cases, read from doc values so that no text is loaded."""

import datetime
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import batched

from precedentes_core.domain.ids import get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.groups.vectors import scan_doc_values
from precedentes_core.legal.process_numbers import is_unique_key
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of

_VALUE_BATCH_SIZE = 5000
_FIELDS: list[str | Json] = [
    "document_id", "part", "family", "process_keys", "citation_keys", "cited_keys",
    {"field": "date", "format": "date"},
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class CaseKeys:
    """The fields of a `Case` that identify it, its matter and the rulings that it cites."""

    id: str
    document_id: str
    part: str
    family: str
    process_keys: frozenset[str]
    citation_keys: frozenset[str]
    cited_keys: frozenset[str]
    date: datetime.date | None

    @property
    def source(self) -> str:
        return get_source_key(self.id)

    @property
    def own_matter_keys(self) -> frozenset[str]:
        """The keys of which any case of the same matter has one, as its `family` or a process key."""
        return frozenset({self.family, *filter(is_unique_key, self.process_keys)})


def iter_case_keys(generation: Generation, query: Json) -> Iterator[CaseKeys]:
    """Yield the keys of the cases that match `query`, which must include the access filter."""
    for page in scan_doc_values(generation, query, _FIELDS):
        for fields in page:
            yield CaseKeys(
                id=fields["id"][0],
                document_id=fields["document_id"][0],
                part=fields.get("part", [""])[0],
                family=fields["family"][0],
                process_keys=frozenset(fields.get("process_keys", ())),
                citation_keys=frozenset(fields.get("citation_keys", ())),
                cited_keys=frozenset(fields.get("cited_keys", ())),
                date=datetime.date.fromisoformat(fields["date"][0]) if "date" in fields else None,
            )


def fetch_case_keys(
    scope: Scope, generation: Generation, field: str, values: Collection[str]
) -> list[CaseKeys]:
    """Return the keys of the cases, readable by `scope`, whose `field` has one of `values`."""
    return [
        case
        for batch in batched(values, _VALUE_BATCH_SIZE, strict=False)
        for case in iter_case_keys(
            generation, match_all_of({"terms": {field: list(batch)}}, scope.build_read_filter())
        )
    ]
