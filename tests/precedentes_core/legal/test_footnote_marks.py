"""Footnote marks inside made-up citations."""

import random

import pytest

from precedentes_core.domain.citations import find_cited_rulings
from precedentes_core.domain.documents import Document
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.footnote_marks import CleanText
from precedentes_core.legal.norms import find_norms, format_norm_label


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("art. 1536 da Lei nº 6.404/7612.\n6 Art. 153. O texto.", "Lei 6.404/1976, art. 153"),
        ("art. 1536 da Lei nº 10.406/2002.\n6 Fls. 3.", "Lei 10.406/2002, art. 1.536"),
        ("art. 25, II3 da Instrução CVM (“ICVM”) nº 308/19994", "Instrução CVM 308/1999, art. 25, II"),
        ("art. 157, §4º2, da LSA", "Lei 6.404/1976, art. 157, § 4º"),
        ("art. 2º da ICVM nº 400/03[2]", "Instrução CVM 400/2003, art. 2º"),
    ],
)
def test_a_mark_is_not_part_of_a_provision(text, expected):
    assert [format_norm_label(norm.id) for norm in find_norms(CleanText(text).text)] == [expected]


@pytest.mark.parametrize(
    ("citation", "mark", "expected_key"),
    [
        ("PAS nº 04/2010", "4", "processo:cvm:42010"),
        ("PAS 25/03", "13", "processo:cvm:252003"),
        ("19957.004122/2015-99", "28", "processo:19957004122201599"),
        ("RJ 2015/13651", "", "processo:rj201513651"),
    ],
)
def test_a_cited_ruling_keeps_its_span_in_the_original(citation, mark, expected_key):
    text = f"A Olaria (“Companhia”)1 invoca o {citation}{mark}, sem razão."
    (found,) = find_cited_rulings(Document("", text, court="CVM"), fold_text(text))
    assert (found.key, text[found.start : found.end]) == (expected_key, citation)


def test_each_remaining_character_is_located_in_the_original():
    rng = random.Random(1)
    pieces = ["art. 1536 ", "6 Art. 153. ", "(“A”)", "[2]", "§4º", "2", " Lei 6.404/76", "II", "\n"]
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        clean = CleanText(text)
        assert (
            "".join(text[slice(*clean.locate_span(i, i + 1))] for i in range(len(clean.text))) == clean.text
        )
