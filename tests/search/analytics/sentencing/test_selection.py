"""Tests of the provisions that a result takes from its case, on made-up cases."""

from precedentes_core.domain.cases import collect_norm_keys
from precedentes_core.legal.norms import find_norms, format_norm_label
from search.analytics.outcomes.party_results import list_party_results
from search.analytics.sentencing.selection import complete_result
from tests.search.analytics.outcomes.builders import build_case, build_row


def list_provisions(text, *rows):
    citations = find_norms(text)
    case = build_case("a", *rows, outcome="imposed", citations=citations, norms=collect_norm_keys(citations))
    return list(map(format_norm_label, complete_result(case, list_party_results(case)[0]).norms))


def test_a_notice_takes_its_cited_provisions_and_a_ruling_only_a_single_broken_article():
    assert list_provisions("Retenção contra o art. 24 da Lei 8.666/93.") == ["Lei 8.666/1993, art. 24"]
    row = build_row("Ana")
    assert list_provisions("Infração ao art. 153 da Lei 6.404/76.", row) == ["Lei 6.404/1976, art. 153"]
    assert list_provisions("Infração aos arts. 153 e 176 da Lei 6.404/76.", row) == []
