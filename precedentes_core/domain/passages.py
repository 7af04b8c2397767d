"""Division of a case's text into passages, and the text around its citations of rulings."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from operator import attrgetter

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import SectionRole

PASSAGE_CHARACTERS = 1000  # about 150 words
BOUNDARY_TOLERANCE = 250  # characters by which a passage may end early or late, to end with a sentence
CITATION_CONTEXT_CHARACTERS = 450  # on each side
MAX_CITATION_GROUP_CHARACTERS = 200  # citations this close share one context
# A collection consists of long texts if this share of its text lies over four pages into a case.
LONG_TEXT_SHARE = 0.25

# In order of preference. A period after a short word may belong to an abbreviation.
_BOUNDARIES = tuple(map(re.compile, (r"[.;:!?](?:[”\"]?\n| (?<=[^\W\d]{4}[.;!?] ))\s*", r"\s+")))
_get_start = attrgetter("start")

type Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class CitationContext:
    """The span of a case's text around adjacent citations, and the keys that they cite."""

    start: int
    end: int
    keys: tuple[str, ...]


def split_passages(case: Case) -> list[Span]:
    """Return the spans of the passages of `case`. There is at least one.

    A passage lies within one section, and is continuous in its document, so it can be quoted.
    """
    text = case.text
    cuts = {0, len(text), *(offset for section in case.sections for offset in (section.start, section.end))}
    if len(text) > PASSAGE_CHARACTERS + BOUNDARY_TOLERANCE:
        cuts |= {fragment.start for fragment in case.fragments}
    spans = (span for start, end in pairwise(sorted(cuts)) for span in _split_evenly(text, start, end))
    return [span for start, end in spans if (span := _strip_span(text, start, end))] or [(0, len(text))]


def list_citation_contexts(case: Case) -> list[CitationContext]:
    """Return a context for each group of adjacent citations in `case`."""
    groups: list[tuple[int, int, dict[str, None]]] = []
    for mention in case.ruling_mentions:
        if groups and mention.start - groups[-1][0] <= MAX_CITATION_GROUP_CHARACTERS:
            start, _, keys = groups.pop()
        else:
            start, keys = mention.start, {}
        groups.append((start, mention.end, keys | {mention.key: None}))
    margin = CITATION_CONTEXT_CHARACTERS
    return [
        CitationContext(max(start - margin, 0), min(end + margin, len(case.text)), tuple(keys))
        for start, end, keys in groups
    ]


def get_section_role(case: Case, offset: int) -> SectionRole | None:
    """Return the role of the section of `case` that includes `offset`."""
    index = bisect_right(case.sections, offset, key=_get_start) - 1
    return case.sections[index].role if index >= 0 and offset < case.sections[index].end else None


def get_page_number(case: Case, offset: int) -> int | None:
    """Return the page of the original file that has `offset` of the text of `case`."""
    index = bisect_right(case.page_starts, offset, key=_get_start) - 1
    return case.page_starts[index].page if index >= 0 else None


def _split_evenly(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > PASSAGE_CHARACTERS + BOUNDARY_TOLERANCE:
        target = start + (end - start) // ceil((end - start) / PASSAGE_CHARACTERS)
        cut = _find_boundary(text, target)
        yield start, cut
        start = cut
    yield start, end


def _find_boundary(text: str, target: int) -> int:
    """Return the offset of the sentence nearest to `target`, or else of the nearest word."""
    start = target - BOUNDARY_TOLERANCE
    window = text[start : target + BOUNDARY_TOLERANCE]
    for boundary in _BOUNDARIES:
        if offsets := [start + match.end() for match in boundary.finditer(window)]:
            return min(offsets, key=lambda offset: abs(offset - target))
    return target


def _strip_span(text: str, start: int, end: int) -> Span | None:
    """Return the span without its outer whitespace, or None if it has nothing else."""
    content = text[start:end].lstrip()
    start = end - len(content)
    return (start, start + len(content.rstrip())) if content else None
