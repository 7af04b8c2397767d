"""Tests of case and accent folding."""

from hypothesis import given, settings
from hypothesis import strategies as st

from precedentes_core.formats.folding import fold_text

FOLDED_BY_CHARACTER = {"Ç": "c", "ã": "a", "A": "a", "Ő": "o", **{c: c for c in "?“”– º😀"}}


@settings(max_examples=50, derandomize=True)
@given(st.text(list(FOLDED_BY_CHARACTER)))
def test_each_character_is_folded_at_its_own_offset(text):
    assert fold_text(text) == "".join(map(FOLDED_BY_CHARACTER.get, text))
