"""Tests of the factor reader, on made-up sentences."""

import pytest

from precedentes_core.domain.documents import Section
from search.analytics.sentencing.factors import find_factors
from tests.search.analytics.outcomes.builders import build_case


def list_factors(text, role="vote"):
    case = build_case("a", text=text, sections=(Section(role, 0, len(text)),))
    return [f"{mention.direction[0]}:{mention.factor}" for mention in find_factors(case)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Na dosimetria, peso a gravidade da conduta (art. 11 da Lei) e a primariedade do Sr. Abel.",
            ["a:seriousness", "m:first_offence"],
        ),
        ("Considero como agravante a reincidência.", ["a:prior_convictions"]),
        ("Considero como atenuante a idade do acusado.", ["m:other"]),
        ("Na dosimetria, noto que o acusado não é reincidente.", ["m:first_offence"]),
        ("Na fixação da pena, peso a ausência de prejuízos causados a terceiros.", ["m:no_harm"]),
        ("Na dosimetria, peso a menor gravidade do fato.", ["m:small_scale"]),
        ("Na dosimetria, não vejo má-fé, mas peso a prática reiterada.", ["a:repetition"]),
        ("Na dosimetria, a boa-fé não foi provada.", []),
        ("Não há circunstâncias agravantes.", []),
        ("A confissão não configura circunstância atenuante.", []),
        ("O recorrente alega a primariedade como atenuante.", []),
        ("A defesa pede que a boa-fé conte na dosimetria.", []),
        (
            "Na dosimetria vale a regra: “a pena será maior quando houver reincidência ou dolo do infrator”.",
            [],
        ),
        ("A gravidade do fato relevante exigia divulgação. Passo à dosimetria.", []),
    ],
)
def test_only_a_factor_that_the_vote_itself_weighs_is_stated(text, expected):
    assert list_factors(text) == expected


@pytest.mark.parametrize("role", ["report", "defence", "dissent"])
def test_other_sections_state_no_factor(role):
    assert list_factors("Considero como agravante a reincidência.", role) == []
