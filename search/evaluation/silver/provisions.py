"""Provision labels: two cases are relevant to each other if they violated the same provision.

The citations are masked in the texts, because they would leak the labels to the signals.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.legal.norms import find_norms
from precedentes_core.messages import Message
from precedentes_core.stores import cases, catalog
from search.evaluation.benchmark import Qrels

CITATION_MASK = "[norma]"
BOILERPLATE_SHARE = 0.25  # a provision cited by a larger share does not identify the conduct
MIN_BOILERPLATE_CASES = 10
# Notices quote a provision after citing it, and the quotation leaks the label just as the citation does.
_QUOTED_PROVISION = re.compile(re.escape(CITATION_MASK) + r'[^“"\[]{0,40}[“"][^”"]{1,5000}[”"]')


@dataclass(frozen=True, slots=True)
class ProvisionDataset:
    """Case texts with masked citations, and the labels derived from those citations."""

    texts: dict[str, str]
    qrels: Qrels


def build_provision_dataset(scope: Scope, max_cases: int, any_citation: bool = False) -> ProvisionDataset:
    """Build provision labels from a sample of at most `max_cases` cases.

    With `any_citation`, every cited provision counts, not only the violated ones.
    """
    generation = catalog.load_collection(scope.collection).current
    # Ids are hashes, so the first ones are an unbiased sample.
    sample = [
        record.case for record in islice(cases.iter_cases(generation, scope.build_search_filter()), max_cases)
    ]
    provisions = _drop_boilerplate_provisions(
        {case.id: _get_provisions(case, any_citation) for case in sample}
    )
    kept = _deduplicate_by_process(sample, provisions)
    if not (qrels := _build_qrels({case.id: provisions[case.id] for case in kept})):
        remedy = (
            Message("remedy_use_gold", "Try `gold`.")
            if any_citation
            else Message("remedy_any_citation", "--any-citation counts every cited provision.")
        )
        raise InvalidInput(
            "no_shared_provisions", "No two cases broke the same provision. {remedy}", remedy=remedy
        )
    return ProvisionDataset({case.id: mask_citations(case.normalized_text) for case in kept}, qrels)


def mask_citations(text: str) -> str:
    """Return `text` with each citation, and any quotation that follows it, replaced by a mask."""
    segments, end = [], 0
    for norm in sorted(find_norms(text), key=lambda norm: norm.start):
        if norm.start >= end:
            segments += [text[end : norm.start], CITATION_MASK]
        end = max(end, norm.end)
    return _QUOTED_PROVISION.sub(CITATION_MASK, "".join(segments) + text[end:])


def _get_provisions(case: Case, any_citation: bool) -> set[str]:
    """Return the ids of the articles, or parts of articles, that `case` violated or cited.

    A whole law is too broad to make two cases similar.
    """
    cited = (citation for citation in case.citations if any_citation or citation.role == "broken")
    return {citation.id for citation in cited if citation.article}


def _drop_boilerplate_provisions(provisions: Mapping[str, set[str]]) -> dict[str, set[str]]:
    max_case_count = max(BOILERPLATE_SHARE * len(provisions), MIN_BOILERPLATE_CASES)
    cases_by_provision = _index_cases_by_provision(provisions)
    return {
        case_id: {p for p in case_provisions if len(cases_by_provision[p]) <= max_case_count}
        for case_id, case_provisions in provisions.items()
    }


def _deduplicate_by_process(sample: Iterable[Case], provisions: Mapping[str, set[str]]) -> list[Case]:
    """Keep one case per provision and process, so that no relevant case is in the query's process."""
    kept = []
    provisions_by_process: dict[str, set[str]] = defaultdict(set)
    for case in sample:
        if provisions[case.id] and provisions[case.id].isdisjoint(provisions_by_process[case.family]):
            provisions_by_process[case.family] |= provisions[case.id]
            kept.append(case)
    return kept


def _build_qrels(provisions: Mapping[str, set[str]]) -> Qrels:
    cases_by_provision = _index_cases_by_provision(provisions)
    relevant_by_case = {
        case_id: {o for p in case_provisions for o in cases_by_provision[p]} - {case_id}
        for case_id, case_provisions in provisions.items()
    }
    return {
        case_id: dict.fromkeys(sorted(relevant_ids), 1.0)
        for case_id, relevant_ids in relevant_by_case.items()
        if relevant_ids
    }


def _index_cases_by_provision(provisions: Mapping[str, set[str]]) -> Mapping[str, Sequence[str]]:
    cases_by_provision = defaultdict(list)
    for case_id, case_provisions in provisions.items():
        for provision in case_provisions:
            cases_by_provision[provision].append(case_id)
    return cases_by_provision
