"""Compares each prefiltered pattern with its plain pattern, on shuffled made-up fragments."""

import random

import pytest

from precedentes_core.legal import footnote_marks, prefiltered_patterns
from precedentes_core.legal.names import bodies, forms, identifiers
from precedentes_core.legal.norms import citations
from precedentes_core.legal.phrases import canonicalize_text
from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern

FRAGMENTS = (
    *("(“LSA”)", "5º3", "IV,7", "caput12", "único4", "”9", "19957.000123/2030-112", "Lei 6.404/763"),
    *("6 “Art. 153", "art. 1536", "Artigos 4", "§ 2º", "CLT", "Sr. Lima", "Recorrente: Ana", "Acme", "S.A."),
    *("Ltda", "- ME", "STJ", "2ª Turma", "123.456.789-00", "(21) 99999-0000", "***.456.789-**", "x", "7"),
)
SEPARATORS = ("", " ", " ", ", ", "\n", "-", "(")
FOOTNOTE_PATTERNS = (
    *footnote_marks._EVIDENT_PATTERNS,
    footnote_marks._NOTE_WITH_ARTICLE,
    footnote_marks._ARTICLE_LIST,
)


def generate_texts():
    rng = random.Random(0)
    return ["".join(rng.choice(FRAGMENTS) + rng.choice(SEPARATORS) for _ in range(12)) for _ in range(300)]


def assert_same_matches(pattern, texts):
    expected = [[match.regs for match in pattern.pattern.finditer(text)] for text in texts]
    assert any(expected)
    assert [[match.regs for match in pattern.finditer(text)] for text in texts] == expected


@pytest.fixture(autouse=True)
def _prefilter_short_texts(monkeypatch):
    monkeypatch.setattr(prefiltered_patterns, "MIN_PREFILTERED_LENGTH", 0)


@pytest.mark.parametrize("pattern", [p for p in FOOTNOTE_PATTERNS if isinstance(p, PrefilteredPattern)])
def test_a_prefilter_skips_no_footnote_mark(pattern):
    assert_same_matches(pattern, generate_texts())


@pytest.mark.parametrize(
    "compile_pattern",
    [
        forms._compile_marker_pattern,
        bodies._compile_body_pattern,
        citations._compile_opening_pattern,
        lambda: identifiers._compile_patterns()[0],
    ],
    ids=["markers", "bodies", "norms", "identifiers"],
)
def test_a_prefilter_skips_no_match_in_canonical_text(compile_pattern):
    assert_same_matches(compile_pattern(), list(map(canonicalize_text, generate_texts())))
