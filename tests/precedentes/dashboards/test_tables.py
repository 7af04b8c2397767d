"""Tests of the flat tables of sanctions, citations and excerpts, on made-up rulings."""

import re

import pytest

from indexer.cases.reconciliation import resolve_cases
from indexer.intake import updates
from precedentes.dashboards import refresh
from precedentes.dashboards.tables import excerpts
from precedentes.dashboards.tables import refresh as tables
from precedentes.dashboards.tables.partitions import fetch_case_versions
from precedentes.dashboards.tables.sanctions import iter_matter_rows
from precedentes_core.domain.documents import StandingSanction
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.stores import catalog, opensearch, precedent_lists
from precedentes_core.stores.derived_rows import TABLE_NAMES, get_table_rows
from precedentes_core.stores.repository import Repository
from search.analytics.sentencing.models import SentencingRequest
from search.analytics.sentencing.summary import summarize_sentencing
from search.context import load_search_context
from search.reader.document import read_document
from search.reader.models import ReaderRequest
from tests.indexer.matters.builders import ANA, RUI, build_appeal, build_first_instance, build_row
from tests.precedentes.dashboards.simulator import DashboardsSimulator
from tests.support.documents import index_submissions, make_text_submission
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE
from tests.support.sentencing import PROVISION, make_ruling, make_settlement

RESTRICTED = {"access": "restrito", "units": ["COFIS"]}


@pytest.fixture
def rulings(inline_scope, monkeypatch):
    monkeypatch.setattr(refresh, "should_yield", lambda name: False)
    index_submissions(
        inline_scope,
        make_text_submission("first", FIRST_INSTANCE),
        make_text_submission("appeal", APPEAL),
        make_text_submission("citing", CITING_RULING),
        make_text_submission("other", make_ruling(11, 100)),
        make_text_submission("settlement", make_settlement(21, "aceitação", 20)),
        make_text_submission("restricted", CITING_RULING.replace("2034/20", "2034/21"), **RESTRICTED),
    )
    return inline_scope


def get_generation(scope):
    return catalog.load_collection(scope.collection).current


def list_disclosing_tables(scope, document_id):
    query = {"term": {"sources": compute_source_key(document_id)}}
    return [table for table in TABLE_NAMES if get_table_rows(scope.collection, table).count_rows(query)]


def test_the_objects_agree_with_the_page(rulings):
    assert tables.refresh_tables(rulings.collection) == 0
    simulator, public_scope = DashboardsSimulator(rulings.collection), Scope(rulings.collection)
    simulator.assert_objects_match_indexes(*TABLE_NAMES)
    assert list_disclosing_tables(rulings, "restricted") == []

    sentencing = summarize_sentencing(public_scope, SentencingRequest(provision=PROVISION))
    provision = simulator.fetch_buckets("sanctions_by_provision")["Lei 6.404/1976, art. 176"]
    assert provision["doc_count"] == sentencing.result_count == 3
    assert provision["Condenações"]["value"] == pytest.approx(sentencing.conviction_count / 3)
    assert provision["Maior multa (R$)"]["value"] == sentencing.fines[0].maximum == 100_000
    years = simulator.fetch_buckets("sanctions_by_year")
    assert {year: (b["doc_count"], b["Soma das multas (R$)"]["value"]) for year, b in years.items()} == {
        "2032": (1, 50_000),
        "2033": (1, 30_000),  # reduced from 80,000
        "2035": (3, 100_000),
    }
    assert simulator.fetch_counts("sanctions_by_rapporteur")["CLARA FICTICIA ROCHA"] == 2
    assert simulator.fetch_counts("reversals_by_rapporteur") == {"CLARA FICTICIA ROCHA": 1}
    assert simulator.fetch_counts("reversals_by_appeal_rapporteur") == {"DAVI FICTICIO NUNES": 1}

    context = load_search_context(public_scope)
    counts = simulator.fetch_counts("most_cited")
    first_ids = [case.id for case in fetch_case_versions(context.generation) if case.ordinal == 0]
    page_counts = {i: read_document(context, i, ReaderRequest()).cited_by_count for i in first_ids}
    assert counts and counts == {case_id: count for case_id, count in page_counts.items() if count}

    best, *others = simulator.fetch_rows("passages", "falta de caixa para pagar contadores")
    assert "pagar o contador" in best["trecho"] and best["secao"] == "Voto" and others
    assert len(simulator.fetch_rows("passages", "Tecelagem")) == 1  # both charges have the report
    for row in simulator.fetch_rows("passages"):
        case_id, start, end = re.fullmatch(r"(\w+)\?collection=\w+#span=(\d+)-(\d+)", row["link"]).groups()
        assert read_document(context, case_id, ReaderRequest()).text[int(start) : int(end)] == row["trecho"]


def test_a_withdrawal_removes_its_rows_at_once_and_a_refresh_rewrites_only_what_changed(rulings, monkeypatch):
    name = rulings.collection
    tables.refresh_tables(name)
    assert not tables.has_stale_tables(get_generation(rulings))
    assert list_disclosing_tables(rulings, "citing") == list(TABLE_NAMES)
    assert list_disclosing_tables(rulings, "appeal")

    updates.delete_document(rulings, "citing")
    updates.update_metadata(rulings, "appeal", RESTRICTED, None)
    assert list_disclosing_tables(rulings, "citing") == list_disclosing_tables(rulings, "appeal") == []
    simulator = DashboardsSimulator(name)
    assert simulator.fetch_counts("most_cited") == simulator.fetch_counts("appeals_by_outcome") == {}

    assert tables.has_stale_tables(get_generation(rulings))
    monkeypatch.setattr(excerpts, "build_rows", lambda *_: pytest.fail("No public text changed."))
    assert tables.refresh_tables(name) == 0 and not tables.has_stale_tables(get_generation(rulings))
    assert simulator.fetch_buckets("sanctions_by_year")["2032"]["Soma das multas (R$)"]["value"] == 130_000

    catalog.drop_collection(name)
    assert not any(opensearch.has_alias(get_table_rows(name, table).name) for table in TABLE_NAMES)


def test_a_new_version_replaces_all_rows_and_an_interrupted_refresh_resumes(rulings, monkeypatch):
    tables.refresh_tables(rulings.collection)
    index_submissions(rulings, make_text_submission("citing", "Despacho de arquivamento por duplicidade."))
    monkeypatch.setattr(refresh, "should_yield", lambda name: True)
    assert tables.refresh_tables(rulings.collection) == 1
    assert tables.has_stale_tables(get_generation(rulings))
    assert tables.refresh_tables(rulings.collection) == 0
    assert list_disclosing_tables(rulings, "citing") == ["excerpts"]
    rows = DashboardsSimulator(rulings.collection).fetch_rows("passages", "Elisa arquivamento")
    assert [row["trecho"] for row in rows] == ["Despacho de arquivamento por duplicidade."]


@pytest.mark.parametrize("before", ["put_rows", "get_rows", "update_rows"])
def test_a_concurrent_refresh_cannot_restore_a_deleted_document(inline_scope, monkeypatch, before):
    index_submissions(inline_scope, make_text_submission("citing", CITING_RULING))
    precedent_lists.create_precedent_lists(inline_scope.collection)
    generation, step, pending_ids = get_generation(inline_scope), getattr(Repository, before), ["citing"]
    partitions = excerpts.list_partitions(generation, fetch_case_versions(generation))
    contents = excerpts.build_rows(generation, partitions)

    def delete_then_call(*arguments, **options):
        if pending_ids:
            updates.delete_document(inline_scope, pending_ids.pop())
        return step(*arguments, **options)

    monkeypatch.setattr(Repository, before, delete_then_call)
    assert (
        contents[0]
        and tables.store_partitions(inline_scope.collection, "excerpts", partitions, contents) == 0
    )
    assert not pending_ids and list_disclosing_tables(inline_scope, "citing") == []


def test_a_shared_fine_counts_once_and_another_currency_not_at_all():
    def build_fine(party, charge, amount, currency="BRL", **fields):
        return StandingSanction(party, "imposed", "fine", amount, currency, infraction=charge, **fields)

    rows = (
        *(build_fine(ANA, charge, 900, amount_shared=True) for charge in "ab"),
        *(build_fine(RUI, charge, 50) for charge in "ab"),
        build_fine(RUI, "c", 7000, "BRR"),
    )
    case = build_first_instance(outcome="imposed", standing_sanctions=rows)
    amounts = [row.columns.get("multa_reais") for row in iter_matter_rows([case])]
    assert amounts == [50, 50, None, 900, None]


def test_upheld_and_overturned_results_count_in_the_year_of_the_appeal():
    first = build_first_instance(build_row(ANA, "imposed", 100), build_row(RUI, "imposed", 200))
    appeal = build_appeal(build_row(ANA, "upheld", 100), build_row(RUI, "overturned"))
    columns = [row.columns for row in iter_matter_rows(resolve_cases([first, appeal]))]
    assert [(c["parte"], c["reforma"], c["ano_recurso"]) for c in columns] == [
        (ANA, 0, "2034"),
        (RUI, 1, "2034"),
    ]
