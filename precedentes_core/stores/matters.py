"""Lookup of the indexed documents of a matter."""

import datetime
from collections.abc import Collection, Iterable, Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.matters import MatterMember, join_matters
from precedentes_core.domain.scope import Scope
from precedentes_core.legal.process_numbers import is_unique_key
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_processes

MAX_LOOKUP_CASES = 500
# A document's first case has the ordinal 0, unless its file holds several documents.
FIRST_CASES_QUERY = match_any_of({"term": {"ordinal": 0}}, {"range": {"part": {"gt": ""}}})
_JOIN_FIELDS = ["family", "process_number", "related_process_numbers", "court", "origin_court", "parties"]


def match_process_keys(keys: Collection[str]) -> Json:
    """Return a query for the cases that have one of `keys` as a process key or as their matter key."""
    return match_any_of({"terms": {"process_keys": list(keys)}}, match_processes(keys))


def build_own_matter_clause(case: Case) -> Json:
    """Return a query for the cases of the matter of `case`.

    A restricted document can have another matter key than a public one, so unique process keys also match.
    """
    return match_process_keys([case.family, *filter(is_unique_key, case.process_keys)])


def find_matter_keys(scope: Scope, generation: Generation, member: MatterMember) -> list[str]:
    """Return the matter keys of the cases, readable by `scope`, that the unindexed `member` would join."""
    keys = [reference.key for reference in member.references]
    body = {
        "query": match_all_of(match_process_keys(keys), scope.build_read_filter()),
        "size": MAX_LOOKUP_CASES,
        "_source": _JOIN_FIELDS,
    }
    hits = opensearch.search_index(generation.index, body)["hits"]["hits"]
    candidates = [Case.model_construct(**hit["_source"]) for hit in hits]
    return sorted({case.family for case in _select_joined(member, candidates)})


def build_matter_query(cases: Iterable[Case]) -> Json:
    """Return a query for the rulings that `select_history` needs for `cases`. It has no access filter."""
    keys = {key for case in cases for key in (case.family, *case.process_keys)}
    return match_all_of(match_process_keys(sorted(keys)), {"term": {"is_ruling": True}}, FIRST_CASES_QUERY)


def select_history(case: Case, candidates: Sequence[Case]) -> list[Case]:
    """Return the first case of each other ruling of the matter of `case`, oldest first.

    The reader must be allowed to see all of `candidates`.
    """
    joined_ids = {c.id for c in _select_joined(MatterMember.from_record(case, case.family), candidates)}
    rulings: dict[tuple[str, str], Case] = {}
    for other in sorted(candidates, key=lambda c: (c.date or datetime.date.max, c.source, c.ordinal)):
        if other.family == case.family or other.id in joined_ids:
            rulings.setdefault((other.source, other.part), other)
    rulings.pop((case.source, case.part), None)
    return list(rulings.values())


def _select_joined(member: MatterMember, candidates: Sequence[Case]) -> list[Case]:
    own_key, *keys = join_matters([member, *(MatterMember.from_record(c, c.family) for c in candidates)])
    return [case for case, key in zip(candidates, keys, strict=True) if key == own_key]
