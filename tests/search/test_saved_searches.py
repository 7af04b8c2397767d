"""Tests of saved searches and of reversals of marked precedents, on made-up rulings."""

import pytest

from indexer.intake.updates import delete_document
from indexer.maintenance.refit import refit_collection
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import Conflict, NotFound, TooLarge
from precedentes_core.stores import catalog
from precedentes_core.stores.user_data import build_kind_query, get_user_data
from search.evaluation import judgements
from search.evaluation.benchmark import QuerySpec
from search.saved import matches, reversals, searches, store
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_hits,
)
from tests.support.rulings import APPEAL, FIRST_INSTANCE

RESTRICTED = {"access": "restrito", "units": ["COFIS"]}
OVERTURNING_APPEAL = APPEAL.replace("parcialmente provido", "provido").replace(
    "dar-lhe parcial provimento, reduzindo a penalidade de multa de R$ 80.000,00 para R$ 30.000,00",
    "dar-lhe provimento, para afastar a penalidade de multa de R$ 80.000,00",
)


def save_search(scope, name, owner="ana", **query):
    return searches.save_search(scope, owner, searches.NewSavedSearch(name=name, query=query))


def list_new_document_ids(scope, owner="ana"):
    saved = searches.check_searches(scope, owner).searches
    assert all(search.new_count == len(search.new_matches) for search in saved)
    return {search.name: sorted(match.document_id for match in search.new_matches) for search in saved}


def test_only_unseen_readable_documents_are_new(inline_scope):
    public, member = Scope(inline_scope.collection), Scope(inline_scope.collection, ("COFIS",))
    index_submissions(
        inline_scope, make_text_submission("old", LATE_CLAIM), make_text_submission("works", NO_BIDDING)
    )
    save_search(public, "all", sort="date")
    save_search(public, "words", text="atraso no pagamento do sinistro")
    expression_id = save_search(public, "expression", expression="sinistro").id
    assert list_new_document_ids(public) == {"all": [], "words": [], "expression": []}

    index_submissions(
        inline_scope,
        make_text_submission("old", f"{LATE_CLAIM} O texto foi retificado."),  # its case id changes
        make_text_submission("new", f"{LATE_CLAIM} Houve reincidência."),
        make_text_submission("unrelated", LAUNDERING),
        make_text_submission("restricted", f"{LATE_CLAIM} Sob sigilo.", **RESTRICTED),
    )
    refit_collection(inline_scope.collection)
    catalog.load_collection(inline_scope.collection)  # replaces the cached generation
    assert list_new_document_ids(public) == {
        "all": ["new", "unrelated"],
        "words": ["new"],
        "expression": ["new"],
    }
    assert list_new_document_ids(member)["expression"] == ["new", "restricted"]
    assert list_new_document_ids(member, "bia") == {}

    searches.mark_matches_seen(public, "ana", expression_id, None)
    delete_document(inline_scope, "unrelated")
    expected = {"all": ["new", "restricted"], "expression": ["restricted"]}
    assert list_new_document_ids(member).items() >= expected.items()


def test_a_search_belongs_to_its_owner_and_is_limited(inline_scope, monkeypatch):
    index_submissions(
        inline_scope,
        make_text_submission("public", LATE_CLAIM),
        make_text_submission("restricted", NO_BIDDING, **RESTRICTED),
    )
    first = save_search(inline_scope, "first", expression="sinistro")
    assert save_search(inline_scope, "renamed", expression="sinistro").id == first.id
    with pytest.raises(NotFound):
        store.delete_search(inline_scope.collection, "bia", first.id)
    with pytest.raises(NotFound):
        searches.mark_matches_seen(inline_scope, "bia", first.id, None)

    save_search(inline_scope, "by case", like=search_hits(inline_scope, expression="obra")[0].id)
    assert list(list_new_document_ids(inline_scope)) == ["renamed", "by case"]
    assert list(list_new_document_ids(Scope(inline_scope.collection))) == ["renamed"]
    monkeypatch.setattr(searches, "MAX_SAVED_SEARCHES", 2)
    with pytest.raises(Conflict, match="limit"):
        save_search(inline_scope, "third", sort="date")

    delete_document(inline_scope, "restricted")
    assert get_user_data(inline_scope.collection).count_rows(build_kind_query(store.KIND)) == 1
    monkeypatch.setattr(matches, "MAX_MATCHED_SOURCES", 0)
    with pytest.raises(TooLarge):
        save_search(inline_scope, "broad", sort="date")
    (unchecked,) = searches.check_searches(inline_scope, "ana").searches
    assert (unchecked.new_count, unchecked.warnings[0].code) == (None, "saved_search_too_broad")


def test_a_reversal_is_listed_to_those_who_marked_the_case_and_may_read_the_appeal(inline_scope):
    public, member = Scope(inline_scope.collection), Scope(inline_scope.collection, ("COFIS",))
    index_submissions(inline_scope, make_text_submission("first", FIRST_INSTANCE))
    case_ids = {hit.sanctions[0].party.split()[0]: hit.id for hit in search_hits(public, sort="date")}
    marks = [("ana", "Abel", 5), ("bia", "Berta", 5), ("caio", "Abel", 0)]
    judgements.save_judgments(
        public,
        [
            judgements.Judgment(question=QuerySpec(text="q"), case_id=case_ids[party], grade=g, author=author)
            for author, party, g in marks
        ],
    )

    def list_reversals(scope, owner="ana"):
        found = searches.check_searches(scope, owner).reversals
        return [(r.precedent.document_id, r.ruling.document_id, r.outcomes, r.confirmed) for r in found]

    assert list_reversals(member) == []
    index_submissions(inline_scope, make_text_submission("restricted", APPEAL, **RESTRICTED))
    assert list_reversals(public) == []
    assert list_reversals(member) == [("first", "restricted", ["reduced"], False)]
    reversals.mark_reversals_seen(member, "ana", case_ids["Abel"])
    assert list_reversals(member) == []

    delete_document(inline_scope, "restricted")
    assert get_user_data(public.collection).count_rows(build_kind_query(reversals.KIND)) == 0
    index_submissions(inline_scope, make_text_submission("appeal", OVERTURNING_APPEAL))
    assert list_reversals(public) == [("first", "appeal", ["overturned"], True)]
    assert list_reversals(public, "bia") == list_reversals(public, "caio") == []
