"""Tests of browsing, sorting and the sanction filters, on made-up rulings."""

import pytest

from indexer.intake.updates import delete_document
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.validation import validate_model
from search import listing
from search.engine import search_cases
from search.request import SearchRequest
from tests.support.documents import LATE_CLAIM, index_submissions, make_text_submission, search_hits
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE

RESTRICTED = {"access": "restrito", "units": ["COFIS"]}


@pytest.fixture
def public_scope(inline_scope):
    index_submissions(
        inline_scope,
        make_text_submission("first", FIRST_INSTANCE),
        make_text_submission("appeal", APPEAL),
        make_text_submission("citing", CITING_RULING),
        make_text_submission("undated", LATE_CLAIM),
        make_text_submission(
            "restricted", CITING_RULING.replace("2034/20", "2034/21").replace("2035", "2036"), **RESTRICTED
        ),
    )
    return Scope(inline_scope.collection)


def list_document_ids(scope, **options):
    return list(dict.fromkeys(hit.document_id for hit in search_hits(scope, **options)))


def test_browsing_sorts_and_pages_every_readable_case(public_scope, monkeypatch):
    assert list_document_ids(public_scope, sort="date") == ["citing", "appeal", "first", "undated"]
    assert list_document_ids(public_scope, sort="date_asc") == ["first", "appeal", "citing", "undated"]
    results = search_cases(public_scope, SearchRequest(sort="date", facets=True))
    assert results.total == len(results.hits) == 5
    assert {value.value: value.count for value in results.facets["year"]} == {"2035": 1, "2033": 1, "2032": 2}
    assert results.hits[0].passages[0].section == "headnote"

    expected_by_sort = {
        sort: [(hit.rank, hit.id) for hit in search_hits(public_scope, sort=sort)]
        for sort in ("date", "citations")
    }
    monkeypatch.setattr(listing, "MAX_RESULT_WINDOW", 2)
    for sort, expected in expected_by_sort.items():
        for offset in (0, 1, 3, 4, 7):
            page = search_hits(public_scope, sort=sort, offset=offset, top=2)
            assert [(hit.rank, hit.id) for hit in page] == expected[offset : offset + 2]


def test_the_citation_order_follows_the_counts_of_the_reader(public_scope, inline_scope):
    second_citation = CITING_RULING.replace("RJ2034/20", "RJ2036/7").replace("RJ2031/1785", "RJ2034/20")
    restricted_ids = [f"restricted-{number}" for number in range(3)]
    index_submissions(
        inline_scope,
        *(
            make_text_submission(name, second_citation.replace("2036/7", f"2036/7{name[-1]}"), **RESTRICTED)
            for name in restricted_ids
        ),
    )

    def list_counts(scope):
        hits = search_hits(scope, sort="citations")
        counts = [hit.cited_by_count for hit in hits]
        assert counts == sorted(counts, reverse=True)
        return list({hit.document_id: hit.cited_by_count for hit in hits if hit.cited_by_count}.items())

    member = Scope(public_scope.collection, ("COFIS",))
    assert list_counts(member) == [("citing", 3), ("first", 2)]
    assert list_counts(public_scope) == [("first", 1)]
    for name in restricted_ids[:2]:
        delete_document(inline_scope, name)
    assert list_counts(member) == [("first", 2), ("citing", 1)]


def test_a_sorted_query_lists_only_its_matches(public_scope):
    by_expression = search_cases(public_scope, SearchRequest(expression="demonstrações", sort="date", top=1))
    assert [hit.document_id for hit in by_expression.hits] == ["appeal"]
    assert by_expression.total == search_cases(public_scope, SearchRequest(expression="demonstrações")).total
    assert by_expression.hits[0].passages[0].highlights and not by_expression.warnings
    assert search_hits(public_scope, expression="demonstrações", sort="date", offset=1)[0].rank == 2
    assert search_hits(public_scope, expression="inexistente", sort="date") == []

    assert list_document_ids(public_scope, text="art. 176 da Lei 6.404/76", sort="date") == ["first"]
    by_text = search_cases(public_scope, SearchRequest(text="vendeu ações em período vedado", sort="date"))
    assert {hit.document_id for hit in by_text.hits} == {"first"}
    assert [warning.code for warning in by_text.warnings] == ["sorted_related_only"]


def test_one_standing_sanction_must_pass_every_sanction_filter(public_scope):
    def list_parties(**filters):
        hits = search_hits(public_scope, sort="date", filters=filters)
        return {row.party.split()[0] for hit in hits for row in hit.sanctions}

    assert list_parties(penalty=["warning"]) == {"Elisa"}
    assert list_parties(penalty=["fine"], min_amount=50_000) == {"Berta"}  # Abel's 80,000 was reduced
    assert list_parties(max_amount=30_000, currency="R$") == {"Abel"}
    assert list_parties(min_amount=1, currency="UFIR") == set()
    assert list_parties(penalty=["warning"], min_amount=1) == set()
    assert list_parties(min_amount=50_000, party=["Abel"]) == set()
    assert list_document_ids(public_scope, sort="date", filters={"section": ["report"]}) == ["first"]


def test_each_name_in_a_facet_selects_as_many_cases_as_its_count(inline_scope):
    names = ["Inês Fictícia Sá", "Inês Fictícia Sá", "INES FICTICIA SA", "Inês Fictícia", "Inês Fictícias"]
    index_submissions(
        inline_scope,
        *(
            make_text_submission(f"d{n}", f"{LATE_CLAIM} Item {n}.", rapporteur=name, court=name)
            for n, name in enumerate(names)
        ),
    )
    facets = search_cases(inline_scope, SearchRequest(sort="date", facets=True)).facets
    assert [(v.value, v.count) for v in facets["rapporteur"][:2]] == [(names[0], 3), (names[3], 4)]
    for name in ("court", "rapporteur"):
        counts = [len(search_hits(inline_scope, sort="date", narrow={name: [v.value]})) for v in facets[name]]
        assert counts == [value.count for value in facets[name]] and len(counts) == 3


@pytest.mark.parametrize(
    ("request_fields", "message"),
    [
        ({}, "exactly one"),
        ({"filters": {"court": ["CVM"]}}, "exactly one"),
        ({"sort": "relevance"}, "exactly one"),
        ({"sort": "date", "text": "a", "expression": "b"}, "exactly one"),
        ({"sort": "date", "filters": {"min_amount": 2, "max_amount": 1}}, "must not exceed"),
        ({"sort": "date", "filters": {"currency": "XYZ"}}, "currency code"),
    ],
)
def test_an_invalid_request_is_refused(request_fields, message):
    with pytest.raises(InvalidInput, match=message):
        validate_model(SearchRequest, request_fields)
