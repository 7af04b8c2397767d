from precedentes_core.domain.cases import Case, collect_norm_keys
from precedentes_core.groups.naming import build_group_names
from precedentes_core.groups.store import Keyphrase
from precedentes_core.legal.norms import find_norms
from search.analytics.groups.keyphrases import extract_keyphrases
from search.analytics.groups.subject_text import truncate_case
from tests.support.ruling_cases import build_ruling_case


def build_case(text, **fields):
    defaults = dict.fromkeys(("id", "document_id", "title", "document_title", "text", "family", "twin"), text)
    return Case(**(defaults | fields), revision=1, norms=collect_norm_keys(find_norms(text)))


def list_keyphrase_texts(*groups):
    return [[keyphrase.text for keyphrase in keyphrases] for keyphrases in extract_keyphrases(groups)]


def test_keyphrases_keep_their_spelling_and_include_the_cited_article():
    late = [
        build_case("RECURSO. ATRASO NO PAGAMENTO. DPVAT. Art. 33 da Circular SUSEP 256/2004."),
        build_case(
            "Recurso: atraso no pagamento, DPVAT (Circular SUSEP nº 256/04, art. 33). Zuleica reclamou."
        ),
    ]
    works = [
        build_case("Recurso. Dispensa de licitação. Obra."),
        build_case("Recurso: dispensa de licitação; obra."),
    ]
    (first, *others), phrases = list_keyphrase_texts(late, works)
    assert first == "atraso no pagamento"
    assert {"DPVAT", "Circular SUSEP 256, art. 33"} <= set(others)
    assert phrases[:2] == ["dispensa de licitação", "obra"]
    assert not [text for text in others if "zuleica" in text.lower()]


def test_a_party_never_names_a_group():
    party = {"parties": ("Aurora Fictícia Seguros S.A.",)}
    group = [
        build_case(f"Aurora Fictícia Seguros S.A. negou a cobertura {n} vezes.", **party) for n in (2, 3)
    ]
    (phrases,) = list_keyphrase_texts(group)
    assert phrases
    assert "aurora" not in " ".join(phrases).lower()


def test_names_are_unique_even_with_identical_keyphrases():
    term, norm = (
        Keyphrase(kind="term", text="obra", witnesses=()),
        Keyphrase(kind="norm", text="CLT", witnesses=()),
    )
    assert build_group_names([(term, norm), (), (term, norm)]) == (
        "Obra · CLT",
        "Grupo 2",
        "Obra · CLT (nº 3)",
    )


def test_heading_shared_by_two_cases_ranks_first():
    headings = ["Envio do formulário fora do prazo legal"] * 2 + ["Remessa tardia", "Dados em atraso"]
    late = [build_case("Consta dos autos que a sociedade se omitiu.", title=heading) for heading in headings]
    other = [build_case(f"Exigiu {n} apólices.", title="VENDA CASADA") for n in (2, 3)]
    assert [phrases[0] for phrases in list_keyphrase_texts(late, other)] == [
        headings[0].lower(),
        "venda casada",
    ]


def test_verbs_adverbs_and_procedural_words_never_name_a_group():
    letters = [
        build_case(f"Reclamação. A empresa {n} nunca mandou, só prometia; {detail}.")
        for n, detail in enumerate(["liguei", "escrevi", "insisti"])
    ]
    rulings = [
        build_case(f"Decisão. Processo administrativo sancionador {n}. Venda casada.") for n in range(3)
    ]
    others = [build_case(f"A empresa {n} recusa a cobertura.") for n in range(6)]
    assert list_keyphrase_texts(letters, rulings, others)[:2] == [[], ["venda casada"]]


def test_the_template_of_a_document_type_never_names_a_group():
    template = "Câmara julgadora regional, em sessão plenária"
    groups = [
        [build_case(f"{template} {n}. {subject}.", type="Termo") for n in range(4)]
        for subject in ("Venda casada", "Publicidade enganosa")
    ]
    others = [build_case(f"Exigiu {n} apólices.") for n in range(20)]
    assert list_keyphrase_texts(*groups, others)[:2] == [["venda casada"], ["publicidade enganosa"]]


def test_rulings_are_named_by_their_charge_and_broken_article():
    rulings = [build_ruling_case("Suposto abuso de poder de controle. Absolvição.", n) for n in (1, 2)]
    others = [build_case(f"Exigiu {n} apólices.") for n in range(6)]
    assert list_keyphrase_texts(list(map(truncate_case, rulings)), others)[0] == [
        "abuso de poder de controle",
        "Lei 6.404/1976, art. 155",
    ]


def test_a_title_is_used_without_its_designation_and_provision():
    titles = ["PAS 7/2020: venda casada", "Venda casada (Lei 8.078/1990, art. 39)", "Venda casada: seguro"]
    assert [truncate_case(build_ruling_case("", title=title)).title.lower() for title in titles] == [
        "venda casada",
        "venda casada",
        "venda casada: seguro",
    ]


def test_a_proper_name_in_a_headnote_is_removed_and_a_phrase_in_capitals_is_kept():
    ruling = build_ruling_case("VENDA CASADA de DPVAT.")
    text = truncate_case(ruling.copy_with_changes(headnote=f"ZULEICA FICTÍCIA {ruling.headnote}")).text
    assert "VENDA CASADA de DPVAT" in text and "ZULEICA" not in text
