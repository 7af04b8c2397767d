"""Finds the names of courts and agencies."""

from collections.abc import Iterator

from precedentes_core.legal.names.words import Span
from precedentes_core.legal.phrases import build_phrase_pattern
from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_MAX_SHORT_ACRONYM_LENGTH = 3  # an acronym this short must be in uppercase


@cache_per_rules()
def _compile_body_pattern() -> PrefilteredPattern:
    rules, kept = load_rules("bodies"), load_rules("names")["kept_bodies"]
    bodies = rules["courts"] | rules["agencies"]
    acronyms = build_phrase_pattern(body for body in bodies if body not in kept)
    names = build_phrase_pattern(name for body, names in bodies.items() if body not in kept for name in names)
    ufs, states = build_phrase_pattern(rules["states"]), build_phrase_pattern(rules["states"].values())
    jurisdiction = rf" d[aeo] (?:estado d[aeo] )?{states}| d[ao] \d\d?[ºa.]{{0,2}} regiao"
    return PrefilteredPattern.from_word_start(
        rf"\b(?:{names}(?:{jurisdiction})?|(?P<acronym>{acronyms})(?:{jurisdiction}|[/-]?{ufs}|-?\d\d?)?"
        rf"|\d\d?[ºa.]{{1,2}} (?:vara|turma|camara)(?: (?:do trabalho|civel|federal|criminal|recursal))?)\b"
    )


def find_bodies(text: str, folded: str) -> Iterator[Span]:
    """Yield the spans of the names and acronyms of courts and agencies in `text`."""
    for match in _compile_body_pattern().finditer(folded):
        acronym = text[match.start() : match.end("acronym")] if match["acronym"] else None
        if (
            acronym is None
            or acronym.isupper()
            or (len(acronym) > _MAX_SHORT_ACRONYM_LENGTH and acronym[0].isupper() and acronym.isascii())
        ):
            yield match.span()
