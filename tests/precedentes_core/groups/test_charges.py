"""Tests of the charge vectors, on made-up rulings and a hand-built LSA space."""

import numpy as np
import pytest

from precedentes_core.fitted import FittedModels, normalize_rows
from precedentes_core.fitted.spaces import TermSpace
from precedentes_core.fitted.vocabulary import Vocabulary
from precedentes_core.groups.charges import Charge, add_charge_texts, compute_charge_vectors
from precedentes_core.legal.tokens import extract_terms
from tests.support.ruling_cases import build_ruling_case

AXES = np.eye(256, dtype=np.float32)
FRAUD, AUDIT, FINE, STYLE = AXES[:4]
MODELS = FittedModels(
    Vocabulary(extract_terms("fraude auditoria multa"), np.ones(4)),
    Vocabulary((), np.ones(1)),
    np.ones(4),
    term_spaces={"lsa": TermSpace(np.arange(3), AXES[:3])},
)


def test_a_charge_has_no_party_name_and_only_broken_laws_and_articles():
    case = build_ruling_case("Fraude de Elisa Fictícia Moura.", parties=("Elisa Fictícia Moura",))
    charge = Charge.from_case(case)
    assert "Fraude" in charge.headnote and "Elisa" not in charge.headnote
    assert [key.rpartition(":")[2] for key in charge.provisions] == ["6404", "6404!art155"]


def test_only_a_long_ruling_or_one_charge_of_a_ruling_has_a_charge():
    assert Charge.from_case(build_ruling_case("Fraude.", sections=())) is None
    assert Charge.from_case(build_ruling_case("Fraude.", paragraph_count=1)) is None
    assert Charge.from_case(build_ruling_case("Fraude.", paragraph_count=1, title="Fraude"))


def test_rulings_in_one_style_are_separated_by_headnote_and_not_joined_by_procedural_words():
    vectors = normalize_rows(np.array([STYLE + 0.4 * FRAUD, STYLE + 0.4 * AUDIT, FRAUD]))
    headnotes = ["Fraude. Multa.", "Auditoria. Multa.", "Fraude."]
    moved = compute_charge_vectors(vectors, [Charge("", text, ()) for text in headnotes], MODELS)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert moved[0] @ moved[1] < moved[0] @ moved[2]
    assert not (moved @ FINE).any()


def test_a_headnote_about_another_charge_is_ignored():
    (moved,) = add_charge_texts(AUDIT[None], [Charge("Auditoria", "Fraude.", ())], MODELS)
    assert normalize_rows(moved) == pytest.approx(AUDIT)


@pytest.mark.parametrize("models", [MODELS, FittedModels.create_empty()])
def test_only_a_shared_provision_raises_the_cosine(models):
    charges = [Charge("", "", (key,)) for key in ("law!art1", "law!art1", "law!art2")]
    first, second, third = compute_charge_vectors(AXES[10:13], charges, models)
    assert first @ second == pytest.approx(0.5, abs=0.1)
    assert first @ third == pytest.approx(0, abs=0.15)
