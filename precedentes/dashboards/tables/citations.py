"""The table of citations: a row for each citing document and each document that it cites.

The rows of a cited document number its `cited_by_count`, and a withdrawal lowers that count at once.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from operator import attrgetter

from precedentes.dashboards.tables.columns import (
    format_date,
    format_document_name,
    format_rapporteur,
    format_year,
)
from precedentes.dashboards.tables.partitions import (
    CaseVersion,
    Partition,
    RowContent,
    build_partition,
    build_public_filter,
    group_by_key,
)
from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.queries import match_all_of, match_ids
from search.analytics.outcomes.matter_records import iter_case_records
from search.citation_counts import iter_citing_ids

_FETCH_BATCH_SIZE = 5000


def list_partitions(generation: Generation, versions: Sequence[CaseVersion]) -> list[Partition]:
    """Return a partition for each citing document. It has its first case, then that of each cited one."""
    documents = group_by_key(versions, attrgetter("source", "part")).values()
    first_cases = {case.id: case for case in (min(cases, key=attrgetter("ordinal")) for cases in documents)}
    cited_cases: dict[str, list[CaseVersion]] = {}
    for cited_id, citing_ids in iter_citing_ids(Scope(generation.collection), generation.index):
        if cited_id in first_cases:
            for citing_id in citing_ids & first_cases.keys():
                cited_cases.setdefault(citing_id, []).append(first_cases[cited_id])
    return [
        build_partition("citations", citing_id, [first_cases[citing_id], *cited])
        for citing_id, cited in cited_cases.items()
    ]


def build_rows(generation: Generation, partitions: Sequence[Partition]) -> list[list[RowContent]]:
    """Return the rows of each of `partitions`."""
    case_ids = {case.id for partition in partitions for case in partition.cases}
    cases_by_id = {
        case.id: case
        for ids in batched(case_ids, _FETCH_BATCH_SIZE, strict=False)
        for case in iter_case_records(
            generation, match_all_of(build_public_filter(generation), match_ids(ids))
        )
    }
    return [list(_iter_partition_rows(partition, cases_by_id)) for partition in partitions]


def _iter_partition_rows(partition: Partition, cases_by_id: Mapping[str, Case]) -> Iterator[RowContent]:
    citing, *cited_cases = (cases_by_id.get(case.id) for case in partition.cases)
    for cited in cited_cases:
        if citing and cited:  # either may have been replaced since the partition was listed
            columns = {
                "citada": format_document_name(cited),
                "relator_citada": format_rapporteur(cited),
                "link_citada": cited.id,
                "citante": format_document_name(citing),
                "ano_citante": format_year(citing.date),
                "data_citante": format_date(citing.date),
                "link_citante": citing.id,
            }
            yield RowContent((citing.source, cited.source), columns)
