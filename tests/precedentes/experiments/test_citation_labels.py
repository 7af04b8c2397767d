"""Tests of citation labels, on made-up rulings: a precedent and a later ruling for each subject."""

import datetime
import secrets

import pytest
from pytest import approx

from precedentes_core.domain.holdout import is_held_out
from precedentes_core.domain.ids import compute_source_key, get_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.stores import catalog
from precedentes_core.stores.user_data import build_kind_query, get_user_data
from search.evaluation import previews, profile_versions, regression_queries, tuning
from search.evaluation.qrels import read_beir
from search.evaluation.runs import prepare_benchmark
from search.evaluation.silver import citations, writer
from search.evaluation.silver.citations import CitationGraph
from search.request import Options
from tests.precedentes.experiments.conftest import FILLER, SUBJECTS
from tests.support.documents import index_submissions, make_text_submission

PROSE = f"A apuração tratou de {FILLER}, conforme consta dos autos e das respostas da companhia. " * 3


def make_ruling(document_id, number, year, subject, report="", vote="", notes="", **metadata):
    text = f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº {number}

Acusado: Abel Fictício Prado

Ementa: {subject}. Advertência.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU aplicar ao acusado Abel Fictício Prado a penalidade de advertência.

Rio de Janeiro, 2 de junho de {year}.

RELATÓRIO

1. O processo {number} trata de {subject}. {PROSE}{report}

2. {PROSE * 4}

É o relatório.

VOTO

1. {PROSE}O ponto decisivo é {subject}{vote}. {PROSE}

2. {PROSE * 2}{notes}

3. {PROSE * 40}

É como voto.
"""
    return make_text_submission(document_id, text, **metadata)


def cite(number):
    return f", como no PAS CVM nº {number}, relatora Clara Fictícia Rocha, julgado em 02.06.2030"


def make_corpus():
    for index, subject in enumerate(SUBJECTS):
        access = {"access": "restrito", "units": ["COFIS"]} if index == 7 else {}
        yield make_ruling(f"old-{index}", f"RJ2029/10{index}", 2030, subject, **access)
        if index > 1:
            yield make_ruling(
                f"new-{index}", f"RJ2031/20{index}", 2032 + index, subject, vote=cite(f"RJ2029/10{index}")
            )
    # `new-0` also cites a ruling in its report, and a later one. `new-1` has an earlier ruling in its matter.
    yield make_ruling(
        "new-0",
        "RJ2031/200",
        2032,
        SUBJECTS[0],
        report=f"A defesa invocou o precedente{cite('RJ2029/105')}.",
        vote=cite("RJ2029/100"),
        notes=f"Afasto o argumento{cite('RJ2029/105')}{cite('RJ2031/206')}.",
    )
    yield make_ruling("new-1", "RJ2031/201", 2033, SUBJECTS[1], vote=cite("RJ2029/101"))
    yield make_ruling("new-1-earlier", "RJ2031/201", 2031, f"{SUBJECTS[1]} preliminar")
    yield make_ruling('old-2, "revised"', "RJ2029/102", 2031, f"{SUBJECTS[2]} {SUBJECTS[2]}")


@pytest.fixture(scope="module")
def court(workers):
    scope = Scope(f"t{secrets.token_hex(4)}", unrestricted=True)
    assert not index_submissions(scope, *make_corpus()).failed
    with pytest.MonkeyPatch.context() as patch:  # no refit runs here, so every ruling can give queries
        patch.setattr(citations, "is_held_out", lambda source_key: True)
        yield scope
    catalog.drop_collection(scope.collection)


@pytest.fixture(scope="module")
def labels_directory(court, tmp_path_factory):
    directory = tmp_path_factory.mktemp("silver")
    writer.write_silver_labels(court, directory, "citations", 100)
    return directory


def list_queries(scope):
    graph = CitationGraph.from_collection(scope)
    return [query for ruling in graph.list_citing_rulings() for query in graph.iter_queries(ruling)]


def test_a_report_is_answered_by_the_earlier_rulings_that_only_its_votes_cite(court):
    queries = [query for query in list_queries(court) if query.citing_document_id == "new-0"]
    assert [(query.kind, query.relevant_ids) for query in queries] == [
        ("report", ("old-0",)),
        ("point", ("old-0",)),
        ("point", ("old-5",)),
    ]
    report, point, _ = (query.text for query in queries)
    assert "[processo] trata de licitação" in report and "ponto decisivo" not in report
    assert "ponto decisivo é licitação" in point and "Clara" not in point and "2030" not in point
    assert not any("RJ20" in query.text for query in queries)


def test_queries_come_only_from_rulings_that_a_refit_does_not_train_on(court, monkeypatch):
    monkeypatch.setattr(citations, "is_held_out", is_held_out)
    assert {query.citing_document_id for query in list_queries(court)} == {"new-0", "new-4", "new-7"}


def test_a_reader_gets_no_labels_from_restricted_rulings(court):
    cited_by_scope = [
        {cited for query in list_queries(scope) for cited in query.relevant_ids}
        for scope in (court, Scope(court.collection))
    ]
    assert cited_by_scope[0] - cited_by_scope[1] == {"old-7"}


def test_the_test_split_is_later_than_the_train_split(labels_directory):
    train, test = (read_beir(labels_directory, split).constraints.values() for split in ("train", "test"))
    assert {constraints.citing_document_id for constraints in test} == {"new-6", "new-7"}
    assert max(constraints.date_to for constraints in train) == datetime.date(2037, 6, 1)
    assert len(read_beir(labels_directory, "train-report").qrels) == 6


def test_a_query_searches_only_earlier_rulings_of_other_matters(court, labels_directory):
    context = prepare_benchmark(court, read_beir(labels_directory, "train-report"))
    rankings = {name.split(":")[1]: ranking for name, ranking in context.iter_rankings(Options())}
    expected_ids = ["new-0", 'old-2, "revised"', *(f"old-{index}" for index in range(8))]
    assert set(map(get_source_key, rankings["new-1"].candidates.ids)) == set(
        map(compute_source_key, expected_ids)
    )


def test_any_ruling_of_a_cited_matter_is_a_relevant_hit(court, labels_directory):
    benchmark = prepare_benchmark(court, read_beir(labels_directory, "train-report")).benchmark
    (labels,) = (grades for name, grades in benchmark.get_labels().items() if ":new-2:" in name)
    assert list(labels) == [benchmark.get_hit_key(compute_source_key('old-2, "revised"'))]


def test_without_judgments_a_preview_uses_the_citations_that_its_reader_may_see(court):
    proposal = previews.Proposal(profile="point", weights={"passage_bm25": 1})
    full, public = (previews.preview_proposal(scope, proposal) for scope in (court, Scope(court.collection)))
    assert (full.queries, public.queries) == (9, 8)
    assert [warning.code for warning in public.warnings] == ["preview_uses_citations"]
    assert not previews.preview_proposal(court, proposal.model_copy(update={"profile": "case"})).queries


def test_citations_are_the_default_once_enough_rulings_cite(run_command, court, tmp_path, monkeypatch):
    with pytest.raises(InvalidInput, match="same provision"):
        run_command("silver", tmp_path, "-c", court.collection)
    monkeypatch.setattr(writer, "MIN_CITING_RULINGS", 8)
    summary, _ = run_command("silver", tmp_path, "-c", court.collection)
    assert (summary["labels"], summary["cases"], summary["queries"]) == ("citations", 8, 17)


def test_tune_saves_each_profile_in_the_labelled_collection(
    run_command, court, labels_directory, monkeypatch
):
    monkeypatch.setattr(tuning, "MIN_SECONDARY_QUERIES", 5)
    first, _ = run_command("tune", labels_directory, "--force")
    results = [first, *first["others"]]
    assert [(result["name"], result["queries"]) for result in results] == [("point", 7), ("report", 6)]
    evaluated, _ = run_command("evaluate", labels_directory, "--split", "train")
    assert sum(result["queries"] * result["metrics"]["ndcg@10"] for result in results) / 13 == approx(
        evaluated["metrics"]["ndcg@10"]
    )

    history = next(h for h in profile_versions.list_histories(court.collection) if h.name == first["name"])
    remeasured = regression_queries.remeasure_profile(court.collection, history).current.remeasured
    assert (remeasured.queries, remeasured.value) == (first["queries"], approx(first["metrics"]["ndcg@10"]))


def test_the_text_of_a_deleted_ruling_is_neither_kept_nor_stored_again(run_command, court, labels_directory):
    def tune_and_list_warnings():
        tuned, _ = run_command("tune", labels_directory, "--split", "train-report", "--force")
        return [warning["code"] for warning in tuned["warning_details"]]

    def list_quoted_documents():
        records = get_user_data(court.collection).iter_rows(build_kind_query("probe"))
        return {record.data["constraints"]["citing_document_id"] for record in records}

    assert not tune_and_list_warnings() and "new-3" in list_quoted_documents()
    run_command("delete", "new-3", "-c", court.collection)
    try:
        assert tune_and_list_warnings() == ["citing_documents_missing"]
        assert "new-3" not in list_quoted_documents()
    finally:
        index_submissions(court, *(ruling for ruling in make_corpus() if ruling.document_id == "new-3"))
