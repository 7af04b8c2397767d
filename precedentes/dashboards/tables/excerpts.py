"""The table of passages with their text, which Discover ranks. The search's passage index stores no text."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from precedentes.dashboards.tables.columns import (
    format_date,
    format_document_name,
    format_rapporteur,
    format_year,
    get_label,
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
from precedentes_core.domain.passages import get_page_number, get_section_role, split_passages
from precedentes_core.stores import opensearch
from precedentes_core.stores.cases import build_sources_query
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.queries import match_all_of
from search.reader.assembly import assemble_texts


def list_partitions(generation: Generation, versions: Sequence[CaseVersion]) -> list[Partition]:
    """Return a partition for each source. A refit, a group or an outcome does not change its stamp."""
    sources = group_by_key(versions, attrgetter("source"))
    return [build_partition("excerpts", key, cases) for key, cases in sources.items()]


def build_rows(generation: Generation, partitions: Sequence[Partition]) -> list[list[RowContent]]:
    """Return the rows of each of `partitions`."""
    source_keys = [partition.cases[0].source for partition in partitions]
    body = {"query": match_all_of(build_public_filter(generation), build_sources_query(source_keys))}
    hit_pages = opensearch.iter_hit_pages(generation.index, body, sort_field="id", size=100)
    cases = (Case.model_validate(hit["_source"]) for hits in hit_pages for hit in hits)
    cases_by_source = group_by_key(sorted(cases, key=attrgetter("ordinal")), attrgetter("source"))
    return [list(_iter_source_rows(generation.collection, cases_by_source.get(k, ()))) for k in source_keys]


def _iter_source_rows(collection: str, cases: Sequence[Case]) -> Iterator[RowContent]:
    """Yield the passages of the reader's texts, so text that several charges share appears once."""
    documents = group_by_key(cases, attrgetter("part")).values()
    for text in (text for siblings in documents for text in assemble_texts(siblings)):
        document_columns = {
            "documento": format_document_name(text),
            "processo": text.process_number,
            "orgao": text.court,
            "relator": format_rapporteur(text),
            "ano": format_year(text.date),
            "data": format_date(text.date),
        }
        for start, end in split_passages(text):
            if any(map(str.isalnum, passage := text.text[start:end])):
                role = get_section_role(text, (start + end) // 2)
                columns = {
                    "trecho": passage,
                    "secao": role and get_label("section", role),
                    "pagina": get_page_number(text, start),
                    # A URL format can read one field only.
                    "link": f"{text.id}?collection={collection}#span={start}-{end}",
                }
                yield RowContent((text.source,), document_columns | columns)
