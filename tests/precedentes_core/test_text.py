import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.parser.documents import parse_text
from precedentes_core.domain.metadata import Metadata
from precedentes_core.formats.normalization import normalize_text
from precedentes_core.formats.table_reader import decode_text, read_table
from precedentes_core.legal.norms import parse_filter_key
from precedentes_core.legal.tax_ids import list_tax_id_spellings
from tests.support.parsing import parse_single_document

RULING = "ACÓRDÃO\nÁgua: É ILÍCITA a “não indenização” à vítima – art. 88 do Decreto-Lei nº 73/1966."
CLEAN_TEXTS = [
    RULING,
    "a “CONSTITUIÇÃO CIDADÃ” e a “IRMÃ”",
    "TUPÃ\xa0DO SUL, AMANHÃ… CIDADÃ² MAÇÃ–PERA",
    "Nº 5,  1ª\tturma\r\n\r\n5 m² ½ ",
    "P&D; a < b, <joao@example.org>, ?a=1&copy=2",
]
DAMAGED_FILES = {
    "invalid byte": (RULING.encode() + b"\nObserva\xe7\xc3\xa3o", RULING + "\nObservação"),
    "truncated character": (RULING.encode() + b"\nPublica\xc3", RULING + "\nPublicaÃ"),
    "double encoding": (RULING.encode().decode("latin-1").encode(), RULING),
}


@pytest.mark.parametrize("text", CLEAN_TEXTS)
def test_clean_text_is_unchanged(text):
    assert parse_text(text, Metadata()).text == text.replace("\xa0", " ")
    assert decode_text(text.encode()) == decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize("damage", DAMAGED_FILES)
def test_damaged_utf8_is_repaired(damage):
    content, expected = DAMAGED_FILES[damage]
    document = parse_single_document(content)
    assert document.text == expected
    assert [norm.id for norm in document.norms] == ["urn:lex:br:federal:decreto.lei:1966;73!art88"]


def test_table_with_mixed_encodings_is_repaired():
    content = "id;texto\n1;Não divulgação\n".encode() + "2;Multa por infração\n".encode("cp1252")
    rows = read_table(content, "a.csv", {"texto": ()}, ["texto"])
    assert [row["texto"] for row in rows] == ["Não divulgação", "Multa por infração"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, len(RULING)), st.sampled_from("\xad\u200b\ufeff\u2060")), max_size=5)
)
def test_records_and_files_normalize_alike(insertions):
    text = RULING
    for index, character in insertions:
        text = text[:index] + character + text[index:]
    text = unicodedata.normalize("NFD", text)
    assert (
        normalize_text(text)
        == parse_text(text, Metadata()).text
        == parse_single_document(text).text
        == RULING
    )


def test_typographic_spaces_and_colour_codes_are_normalized():
    assert normalize_text("\x1b[32mart.\xa05º\u202fda\u2009lei\x1b[0m") == "art. 5º da lei"


@pytest.mark.parametrize(
    "sign", [*"\u02da\u030a\u0366\u1d52\u2070\u2218\u25e6\uf0b0", " \u030a", "\n \u030a", " \u0366"]
)
def test_lookalikes_of_the_ordinal_sign_are_read_as_that_sign(sign):
    citation = "art. 3º, § 1º, II, da Lei nº 9.613/98"
    assert normalize_text(citation.replace("º", sign)) == citation
    assert parse_filter_key(citation.replace("º", sign)) == parse_filter_key(citation)
    actual, expected = (parse_text(f"Violou o {citation}.".replace("º", s), Metadata()) for s in (sign, "º"))
    assert actual.text == expected.text


@pytest.mark.parametrize("text", ["item 2\n\u25e6 prazo", "Ångström", "nota\u00b9\u2070", "plano \u02da"])
def test_rings_and_superscripts_outside_an_ordinal_are_kept(text):
    assert normalize_text(unicodedata.normalize("NFD", text)) == text


def test_title_and_parties_are_normalized():
    document = parse_text("Texto.", Metadata(title="Ac\u0327a\u0303o", parties=("JoÃ£o",)))
    assert (document.title, document.parties) == ("Ação", ("João",))


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="text-align:justify">Ass&eacute;dio.</p><p>art.&nbsp;483 da CLT.</p>',
        "<b>Ass&eacute;dio</b>.<br/>art. 483 da CLT.",
        "Ass&#233;dio.\nart. 483 da CLT.",
    ],
)
def test_record_markup_is_not_indexed(markup):
    document = parse_text(markup, Metadata())
    assert document.text == "Assédio.\nart. 483 da CLT."
    assert [norm.id for norm in document.norms] == ["urn:lex:br:federal:decreto.lei:1943;5452!art483"]


def test_tax_ids_have_bare_and_punctuated_spellings():
    expected = ["11.222.333/0001-81", "11222333/0001-81", "11222333000181"]
    assert all(list_tax_id_spellings(f"CNPJ {spelling}.") == expected for spelling in expected)
    assert "123.456.789-09" in list_tax_id_spellings("12345678909")
    assert list_tax_id_spellings("15414.600373/2021-23 15414600373202123 responsabilida") == []
