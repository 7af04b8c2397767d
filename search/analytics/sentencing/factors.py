"""The aggravating and mitigating factors that a ruling states, by the wording in `factors.toml`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

from precedentes_core.domain.cases import Case
from precedentes_core.domain.sections import get_section_spans
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

Direction = Literal["aggravating", "mitigating"]

UNNAMED_FACTOR = "other"
MAX_SENTENCE_CHARACTERS = 2000  # a longer one is a table or a list, in which a cue covers unrelated text
MAX_NEGATION_DISTANCE = 80  # characters

_SENTENCE_END = re.compile(r"[.!?][\d\]”\"*]{0,4}\s+(?=[^a-zà-ú])|(?<=[;:])\n")
_CLAUSE_START = re.compile(r".*[,;:(]", re.DOTALL)
_QUOTATION = re.compile(r"“[^”]{40,}(?:”|$)|^[^“]{40,}”|\"[^\"]{40,}\"|\*\S[^*]{40,}\*|^\W*(?:§|art\b).*")


@dataclass(frozen=True, slots=True)
class FactorMention:
    """A factor, with its span and that of its sentence in a case's text."""

    direction: Direction
    factor: str
    start: int
    end: int
    sentence_start: int
    sentence_end: int


@dataclass(frozen=True, slots=True)
class _Patterns:
    cue: re.Pattern[str]
    exclusion: re.Pattern[str]
    negation: re.Pattern[str]
    trailing_negation: re.Pattern[str]
    abbreviation: re.Pattern[str]
    factors: dict[tuple[Direction, str], re.Pattern[str]]


def find_factors(case: Case) -> list[FactorMention]:
    """Return the factors stated in the votes and the operative part of `case`, in order.

    The report, the defence and dissents are not read.
    """
    return [
        mention
        for span in get_section_spans(case.sections, "vote", "operative")
        for start, end in _iter_sentences(case.text, *span)
        for mention in _find_in_sentence(case.text[start:end], start)
    ]


def _iter_sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    abbreviation = _load_patterns().abbreviation
    boundaries = (
        match.end()
        for match in _SENTENCE_END.finditer(text, start, end)
        if "\n" in match[0]
        or not abbreviation.search(fold_text(text[max(match.start() - 6, 0) : match.end()]))
    )
    return (
        span for span in pairwise((start, *boundaries, end)) if span[1] - span[0] <= MAX_SENTENCE_CHARACTERS
    )


def _find_in_sentence(sentence: str, offset: int) -> list[FactorMention]:
    patterns, folded = _load_patterns(), fold_text(sentence).replace("\n", " ")
    if not patterns.cue.search(folded) or patterns.exclusion.search(folded):
        return []
    matches = [
        (match, key) for key, pattern in patterns.factors.items() for match in pattern.finditer(folded)
    ]
    quotations = [quotation.span() for quotation in _QUOTATION.finditer(folded)]
    mentions, previous_end = [], 0
    for match, (direction, factor) in sorted(matches, key=lambda item: (item[0].start(), -item[0].end())):
        if match.start() < previous_end:
            continue
        is_quoted = any(start <= match.start() < end for start, end in quotations)
        if not is_quoted and not _is_negated(folded, match):
            span = offset + match.start(), offset + match.end()
            mentions.append(FactorMention(direction, factor, *span, offset, offset + len(sentence.rstrip())))
        previous_end = match.end()
    named_directions = {mention.direction for mention in mentions if mention.factor != UNNAMED_FACTOR}
    return [m for m in mentions if m.factor != UNNAMED_FACTOR or m.direction not in named_directions]


def _is_negated(sentence: str, match: re.Match[str]) -> bool:
    patterns = _load_patterns()
    clause = _CLAUSE_START.sub("", sentence[max(match.start() - MAX_NEGATION_DISTANCE, 0) : match.start()], 1)
    return bool(patterns.negation.search(clause) or patterns.trailing_negation.match(sentence, match.end()))


@cache_per_rules()
def _load_patterns() -> _Patterns:
    rules = load_rules("factors")

    def compile_choices(choices: Iterable[str], template: str = r"\b(?:{})") -> re.Pattern[str]:
        return re.compile(template.format("|".join(choices)))

    return _Patterns(
        cue=compile_choices(rules["cues"]),
        exclusion=compile_choices(rules["exclusions"]),
        negation=compile_choices(rules["negations"], r"\b(?:{})\b"),
        trailing_negation=compile_choices(rules["trailing_negations"], r"\w* (?:{})"),
        abbreviation=compile_choices(rules["abbreviations"], r"\b(?:{})\.\s+$"),
        factors={
            (direction, factor): compile_choices(choices, r"\b(?:{})\w*")
            for direction in get_args(Direction)
            for factor, choices in rules[direction].items()
        },
    )
