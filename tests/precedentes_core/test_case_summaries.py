"""Tests of reading cases without their text, on the sample."""

from precedentes_core.domain.cases import Case
from precedentes_core.stores import cases, catalog, opensearch
from precedentes_core.stores.case_summaries import SUMMARY_FIELDS, iter_summaries
from precedentes_core.stores.queries import MATCH_ALL


def describe_case(case):
    cited = list(dict.fromkeys((citation.id, citation.role) for citation in case.citations))
    return case.id, case.date, case.outcome, case.standing_sanctions, case.sections, case.is_ruling, cited


def test_summaries_agree_with_whole_cases_whether_or_not_they_are_stored(sample):
    generation = catalog.load_collection(sample.collection).current
    expected = [record.case for record in cases.iter_cases(generation, MATCH_ALL)]
    summaries = [Case(**fields, text="") for fields in iter_summaries(generation, MATCH_ALL, SUMMARY_FIELDS)]
    assert list(map(describe_case, summaries)) == list(map(describe_case, expected))
    stored_count = opensearch.count_documents(generation.index, {"exists": {"field": "summary"}})
    assert 0 < stored_count == sum(case.is_ruling for case in expected) < len(expected)
