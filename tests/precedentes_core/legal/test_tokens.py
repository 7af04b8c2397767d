import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.tokens import (
    STOP_WORDS,
    WORD,
    extract_terms,
    find_term_spans,
    pack_terms,
    to_term,
    unpack_terms,
)


@pytest.mark.parametrize(
    "spellings",
    [
        "licitação licitacao LICITAÇÕES licitacoes",
        "ausência ausencia ausências",
        "decisão decisões decisao",
        "órgão órgãos orgao",
        "responsável responsáveis responsavel",
        "imóvel imóveis",
        "fiscal fiscais ﬁscal",
        "bem bens",
        "lei leis",
        "8.666 8666",
        "5º 5 05 5ª 5°",
    ],
)
def test_spellings_of_a_word_are_one_term(spellings):
    actual_terms = extract_terms(spellings)
    assert actual_terms == [actual_terms[0]] * len(spellings.split())


def test_decomposed_accents_do_not_split_a_word():
    assert extract_terms(unicodedata.normalize("NFD", "ausência de licitação")) == extract_terms(
        "ausência de licitação"
    )


def test_negation_is_kept_and_other_small_words_are_not():
    assert extract_terms("não é de o sem nem") == ["nao", "sem", "nem"]


def test_a_placeholder_is_dropped_but_the_word_and_an_editors_brackets_are_not():
    assert extract_terms("[parte] parte [do contrato]") == extract_terms("parte contrato")


def test_a_citation_keeps_its_numbers_apart():
    assert extract_terms("Lei nº 8.666/93, item 9.2") == ["lei", "8666", "93", "item", "9", "2"]


def test_the_stop_list_is_folded():
    assert all(word == fold_text(word) for word in STOP_WORDS)


@settings(derandomize=True)
@given(st.text(st.one_of(st.characters(), st.sampled_from("aeiosçã |[].1"))))
def test_terms_round_trip_through_packing(text):
    actual_terms = extract_terms(text)
    assert unpack_terms(pack_terms(actual_terms)) == actual_terms
    assert actual_terms == [term for match in WORD.finditer(text) if (term := to_term(match[0]))]


def test_the_index_repeats_earlier_terms_more():
    packed = pack_terms([f"t{position}" for position in range(40)]).split()
    assert [packed.count(f"t{position}") for position in (0, 5, 10, 15, 25, 35)] == [6, 5, 4, 3, 2, 1]


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.sampled_from(["ato", "contrato", "Atos,", "(ato)", "de", "1.000", " ", "\n", "\xa0", "/"]))
)
def test_term_spans_are_those_of_the_matching_words(parts):
    text, terms = "".join(parts), {to_term("ato"), "1000"}
    expected_spans = [word.span() for word in WORD.finditer(text) if to_term(word[0]) in terms]
    assert find_term_spans(text, terms) == expected_spans
