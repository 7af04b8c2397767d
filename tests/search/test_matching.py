"""Tests of an expression's matches in a text, on made-up texts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from search.matching import Conjunction, Disjunction, Phrase, Prefix, Proximity, TokenizedText, Word

LEAVES = [Word(("multa", "multas")), Word(("a",)), Prefix("pres"), Phrase("não há dolo"), Phrase("8.666")]
WORDS = ["Multa", "a", "prescrição", "empresa", "não há dolo", "não", "8.666", "18.666", "x y z", "u", "—"]

positional_nodes = st.recursive(
    st.sampled_from(LEAVES),
    lambda nodes: (
        st.builds(Proximity, nodes, nodes, st.integers(0, 3), st.booleans())
        | st.builds(Disjunction, st.tuples(nodes, nodes))
    ),
    max_leaves=4,
)
roots = positional_nodes | st.builds(Conjunction, st.tuples(positional_nodes), st.tuples(positional_nodes))
texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", ", ", "\n", "."])), min_size=12)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(roots, texts)
def test_leaving_out_distant_tokens_changes_no_match(root, words):
    text = "".join(word + separator for word, separator in words)
    partial, whole = (root.find_matches(TokenizedText(text, node)) for node in (root, None))
    assert [match.spans for match in partial] == [match.spans for match in whole]
