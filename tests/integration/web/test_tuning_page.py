"""Tests that an analyst's relevance marks become the judgements used for tuning."""

from playwright.sync_api import expect

from search.evaluation import judgements
from tests.support.browser import assert_accessible, expect_new_results, get_button, get_displayed_ids
from tests.support.documents import (
    LATE_CLAIM,
    LAUNDERING,
    LOW_RESERVES,
    NO_BIDDING,
    index_submissions,
    make_text_submission,
    search_hits,
)
from tests.support.processes import wait_until

QUERY = "demora para ressarcir vítima de acidente"
LEXICAL_MATCH_TEXT = (
    "Servidor usou o carro oficial em viagem particular de férias à praia, e a vítima foi o erário."
)


def test_marks_refine_a_search_and_weights_are_tuned_on_them(visit, scope):
    texts = {
        "sentido": LATE_CLAIM,
        "palavras": LEXICAL_MATCH_TEXT,
        "a": NO_BIDDING,
        "b": LOW_RESERVES,
        "c": LAUNDERING,
    }
    index_submissions(scope, *(make_text_submission(name, text, title=name) for name, text in texts.items()))
    page = visit(f"/?collection={scope.collection}#q={QUERY}")
    relevant_hit, irrelevant_hit = (
        page.locator(".hit").filter(has=page.get_by_role("link", name=name, exact=True))
        for name in ("sentido", "palavras")
    )
    expect(page.get_by_text("Marcar um resultado salva o texto desta consulta")).to_be_visible()
    expect(page.get_by_text("Sem palavras em comum").first).to_be_visible()
    get_button(relevant_hit, "Relevante").click()
    get_button(irrelevant_hit, "Irrelevante").click()
    expect(page.locator("#tray")).to_contain_text("2 marcações")
    assert [question.text for question in judgements.load_benchmark(scope).questions.values()] == [QUERY]

    page.reload()
    expect(get_button(irrelevant_hit, "Irrelevante")).to_have_attribute("aria-pressed", "true")
    with expect_new_results(page):
        get_button(page, "Refinar com as marcações").click()
    expect(irrelevant_hit).to_have_count(0)
    assert get_displayed_ids(page)[0] == relevant_hit.get_by_role("checkbox").get_attribute("value")

    page.get_by_role("link", name="Ajuste").click()
    page.get_by_label("Consulta de teste").fill(QUERY)
    page.keyboard.press("Enter")
    expect(page.locator("#serving")).to_contain_text("esta consulta usa o perfil keywords")
    get_button(page, "Ajustar keywords").click()
    expect(page.get_by_label("Partir do perfil")).to_have_value("keywords")
    expect(get_button(page, "Ajustar keywords")).to_have_count(0)
    saved, draft = (page.get_by_role("region", name=f"keywords ({side})") for side in ("salvo", "rascunho"))
    gain = page.get_by_role("row", name="Diferença").get_by_role("cell").nth(1)
    expect(gain).to_have_text("0,000")
    expect(draft.get_by_role("link").first).to_have_text("palavras")

    page.get_by_role("slider", name="Palavras em comum bm25").press("Home")
    expect(draft.get_by_role("listitem").first).to_contain_text("sentido")
    expect(draft.get_by_role("listitem").first).to_contain_text("subiu 1")
    expect(saved.get_by_role("link").first).to_have_text("palavras")
    expect(gain).to_have_text("+0,369")  # nDCG goes from 1/log2(3) to 1
    assert_accessible(page)

    get_button(page, "Salvar como perfil…").click()
    get_button(page, "Salvar").click()
    expect(page.get_by_text("Perfil keywords salvo, versão 1.")).to_be_visible()
    wait_until(lambda: search_hits(scope, QUERY)[0].document_id == "sentido")
    get_button(page, "Usar: De fábrica").click()
    wait_until(lambda: search_hits(scope, QUERY)[0].document_id == "palavras")
    expect(get_button(page, "Excluir perfil…")).to_have_count(0)

    get_button(page, "Salvar como perfil…").click()
    page.get_by_role("dialog").get_by_label("Nome").fill("ensaio")
    get_button(page, "Salvar").click()
    get_button(page, "Excluir perfil…").click()
    assert_accessible(page)
    get_button(page.get_by_role("dialog", name="Excluir o perfil ensaio?"), "Excluir").click()
    expect(page.get_by_text("Perfil ensaio excluído.")).to_be_visible()
    expect(page.get_by_role("option", name="ensaio")).to_have_count(0)
    expect(page.get_by_role("region", name="case (rascunho)")).to_be_visible()
