"""References, quotations and provisions, on made-up cases."""

import datetime

import pytest

from precedentes.drafting.holdings import MAX_QUOTATION_CHARACTERS, Topic, select_holding
from precedentes.drafting.provisions import select_defining_provisions, share_provision
from precedentes.drafting.references import format_reference
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import PageStart, Section
from precedentes_core.legal.norms import find_norms
from precedentes_core.legal.tokens import extract_terms
from tests.support.drafts import ACQUITTING, CONVICTING, DEFENCE

TOPIC = Topic(dict.fromkeys(extract_terms("demonstrações financeiras balanço caixa diretor"), 1.0))
HEADNOTE = "Demonstrações financeiras. Multa."


def make_case(**fields):
    required = {"id": "0" * 30, "document_id": "a", "revision": 1, "family": "a", "twin": "a", "text": ""}
    return Case(**required | {"title": "", "document_title": "Sem título"} | fields)


def make_ruling_case(*parts, **fields):
    text, sections = "", []
    for role, part in parts:
        sections.append(Section(role, len(text), len(text) + len(part)))
        text += f"{part}\n"
    return make_case(text=text, sections=sections, **fields)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {
                "court": "TCU", "chamber": "Plenário", "type": "Acórdão", "number": "12/2019",
                "process_number": "1/2018", "rapporteur": "Rui Paz", "date": datetime.date(2019, 5, 1),
                "source_url": "https://example.org/12",
            },
            "BRASIL. Tribunal de Contas da União (Plenário). Acórdão nº 12/2019. Processo nº 1/2018. "
            "Relator: Rui Paz, 1º de maio de 2019. Disponível em: https://example.org/12.",
        ),
        ({"court": "TCE-AC", "type": "Acórdão"}, "ACRE. Tribunal de Contas do Estado. Acórdão."),
        ({"court": "TRT4", "type": "Ata"}, "BRASIL. Tribunal Regional do Trabalho (4. Região). Ata."),
        ({"court": "Junta X", "process_number": "Recurso 58"}, "Junta X. Sem título. Recurso 58."),
        ({"type": "Ata", "rapporteur": "RUI DOS REIS E SÁ"}, "Ata. Relator: Rui dos Reis e Sá."),
        ({"type": "Ata", "rapporteur": "Ana McLeod"}, "Ata. Relator: Ana McLeod."),
        ({}, "Sem título."),
    ],
)  # fmt: skip
def test_a_reference_has_only_the_known_elements(fields, expected):
    assert format_reference(make_case(**fields)) == expected


def test_the_quotation_is_the_judges_own_and_agrees_with_the_side():
    vote = f"1. {DEFENCE}\n2. {ACQUITTING}\n3. {CONVICTING}"
    case = make_ruling_case(("vote", vote), page_starts=[PageStart(4, 0), PageStart(5, vote.index("3. "))])
    supporting, contrary = (select_holding([case], TOPIC, side) for side in ("supporting", "contrary"))
    assert (supporting.text, supporting.page, supporting.paragraph) == (CONVICTING, 5, 3)
    assert (contrary.text, contrary.page, contrary.paragraph) == (ACQUITTING, 4, 2)
    assert case.text[contrary.start : contrary.end] == ACQUITTING


@pytest.mark.parametrize(
    ("role", "text", "fields"),
    [
        ("defence", CONVICTING, {}),
        ("report", CONVICTING, {}),
        ("dissent", CONVICTING, {}),
        ("vote", DEFENCE, {}),
        ("vote", f"Disse o acusado:\n{CONVICTING}", {}),
        ("vote", f"Lê-se na peça o seguinte. “Primeiro parágrafo.\n{CONVICTING}\nFim.”", {}),
        ("vote", f"{CONVICTING} Afasto a prescrição.", {}),
        ("vote", f"12 {CONVICTING}", {}),
        ("vote", CONVICTING, {"unanimous": False}),
    ],
)
def test_the_headnote_replaces_a_passage_that_may_be_someone_elses(role, text, fields):
    case = make_ruling_case(("headnote", HEADNOTE), (role, text), **fields)
    assert select_holding([case], TOPIC, "supporting").text == HEADNOTE
    assert select_holding([make_ruling_case((role, text), **fields)], TOPIC, "supporting") is None


def test_a_passage_on_another_provision_is_not_quoted():
    case = make_ruling_case(
        ("headnote", f"Ementa: {HEADNOTE}"), ("vote", f"{CONVICTING} Vide art. 177 da LSA.")
    )
    case = case.copy_with_changes(citations=find_norms(case.text))
    own, other = (Topic(TOPIC.term_weights, [find_norms(f"art. {n} da LSA")[0].id]) for n in (177, 153))
    assert select_holding([case], own, "supporting").section == "vote"
    assert select_holding([case], other, "supporting").text == HEADNOTE


def test_a_long_headnote_is_cut_at_a_word_and_marked():
    quotation = select_holding([make_ruling_case(("headnote", "balanço " * 200))], TOPIC, None)
    assert quotation.is_truncated
    assert quotation.text.endswith("balanço")
    assert len(quotation.text) <= MAX_QUOTATION_CHARACTERS


@pytest.mark.parametrize(
    ("charged", "applied", "expected"),
    [
        ("art. 155, § 1º, da LSA", "art. 155 da Lei 6.404/76", True),
        ("art. 155, § 1º, da LSA", "art. 155, II, da LSA", False),
        ("art. 155 da LSA", "Lei 6.404/76", False),
        ('itens I e II, "b", da ICVM 8/79', 'itens I e II, "c", da ICVM 8/79', False),
        ('itens I e II, "b", da ICVM 8/79', 'item II, "b", da ICVM 8/79', True),
    ],
)
def test_provisions_match_unless_they_name_different_parts(charged, applied, expected):
    first, second = (select_defining_provisions([n.id for n in find_norms(t)]) for t in (charged, applied))
    assert share_provision(first, second) is expected
