"""Application of each query's constraints, which keep its labels from leaking into its search."""

import datetime
from collections import defaultdict
from dataclasses import replace

from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores.cases import build_sources_query
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.matters import match_process_keys
from precedentes_core.stores.opensearch import Json
from search.evaluation.benchmark import Benchmark
from search.evaluation.case_keys import CaseKeys, fetch_case_keys
from search.request import Options


def limit_date(options: Options, date_to: datetime.date | None) -> Options:
    """Return `options` with its candidates and citation graph limited to `date_to`, if that is given."""
    if date_to is None:
        return options
    date_to = min(date_to, options.filters.date_to or date_to)
    return options.model_copy(update={"filters": options.filters.model_copy(update={"date_to": date_to})})


def fetch_citing_exclusions(
    scope: Scope, generation: Generation, benchmark: Benchmark
) -> dict[str, list[Json] | None]:
    """Return, for each query taken from a citing document, the clauses that match that document's matter.

    The value is None if the document is not indexed, or `scope` may not read it.
    """
    sources = {
        query: compute_source_key(constraints.citing_document_id)
        for query, constraints in benchmark.constraints.items()
        if constraints.citing_document_id
    }
    matter_keys: dict[str, set[str]] = defaultdict(set)
    for case in fetch_case_keys(scope, generation, "source", set(sources.values())):
        matter_keys[case.source] |= case.own_matter_keys
    return {
        query: [build_sources_query([source]), match_process_keys(sorted(matter_keys[source]))]
        if source in matter_keys
        else None
        for query, source in sources.items()
    }


def merge_cited_matters(
    scope: Scope, generation: Generation, benchmark: Benchmark, labeled_cases: list[CaseKeys]
) -> Benchmark:
    """Return `benchmark`, in which every document of a cited matter has the same key.

    A citation usually names a process, and a search lists a matter once, under any of its rulings.
    """
    members = fetch_case_keys(scope, generation, "family", {case.family for case in labeled_cases})
    return replace(benchmark, matter_keys={case.source: case.family for case in members})
