"""Removal of the footnote marks and alias definitions that interrupt citations.

A superscript that lost its formatting becomes part of a number: "art. 153" with note 6 reads "art. 1536".
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern

Span = tuple[int, int]

_MARK = r"(?P<removed>[1-9]\d{0,2})(?![\d/]|[.,-]\d)"
_LONG_YEAR = r"(?:19[4-9]|20[0-4])\d"
# Patterns whose group `removed` cannot be part of a citation.
_EVIDENT_PATTERNS: tuple[re.Pattern[str] | PrefilteredPattern, ...] = (
    # Instrução CVM (“ICVM”) nº 358
    PrefilteredPattern(re.compile(r"(?P<removed> ?\([“\"][^()\n]{1,40}[”\"]\)\d{0,3})"), r"\([“\"]"),
    re.compile(r"(?P<removed>\[\d{1,3}\])"),
    PrefilteredPattern.from_first_characters(
        rf"(?:\d[º°]|(?:\b[IVX]{{1,5}}|caput|único|”),?){_MARK}", r"[\dIVXcú”]"
    ),
    # after the check digits of a federal process number
    PrefilteredPattern.from_first_characters(rf"\d{{6}}/{_LONG_YEAR}-\d\d{_MARK}", r"\d"),
    PrefilteredPattern.from_first_characters(
        r"\b(?:Lei|Instrução|Resolução|Deliberação|Circular|Decreto|ICVM|PAS|Sancionador)\b[^\d\n]{0,30}"
        rf"(?<!RJ)(?<!SP)(?<!RJ[ -])(?<!SP[ -])(?:\d{{1,2}}\.\d{{3}}|\d{{1,3}})"
        rf"/(?:{_LONG_YEAR}|(?!{_LONG_YEAR})\d\d){_MARK}",
        "[A-Z]",
    ),
)
_NOTE_WITH_ARTICLE = PrefilteredPattern.from_first_characters(
    r"\b(?P<number>[1-9]\d{0,2}) ?[“\"]?Art(?:igo|\.) ?(?P<article>\d+)", "[1-9]"
)
_ARTICLE_LIST = PrefilteredPattern(
    re.compile(r"\b[Aa]rt(?:igo)?s?\.? ?\d(?:(?![Aa]rt|Lei|Instr|/)[^.;:\n]){0,80}"), r"rt(?:igo)?s?\.? ?\d"
)
_NUMBER = re.compile(r"\d+")


class CleanText:
    """A text without its footnote marks and alias definitions, such as `(“LSA”)`."""

    def __init__(self, original: str) -> None:
        spans: list[Span] = []
        for start, end in sorted({*_iter_evident_spans(original), *_iter_article_marks(original)}):
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
        bounds = [0, *(offset for span in spans for offset in span), len(original)]
        pieces = [original[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
        self.text = "".join(pieces)
        self._starts = [0, *accumulate(map(len, pieces[:-1]))]
        self._original_starts = bounds[::2]

    def locate_span(self, start: int, end: int) -> Span:
        """Return the offsets in the original text of the non-empty span `start` to `end` of `text`."""
        return self._locate_offset(start), self._locate_offset(end - 1) + 1

    def _locate_offset(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return offset - self._starts[index] + self._original_starts[index]


def _iter_evident_spans(text: str) -> Iterator[Span]:
    return (match.span("removed") for pattern in _EVIDENT_PATTERNS for match in pattern.finditer(text))


def _iter_article_marks(text: str) -> Iterator[Span]:
    """Yield the marks after article numbers, known from the notes that transcribe those articles."""
    notes = {note["article"] + note["number"]: note for note in _NOTE_WITH_ARTICLE.finditer(text)}
    for articles in _ARTICLE_LIST.finditer(text) if notes else ():
        for number in _NUMBER.finditer(text, *articles.span()):
            if (note := notes.get(number[0])) and number.end() < note.start():
                del notes[number[0]]  # a note has one mark
                yield number.end() - len(note["number"]), number.end()
