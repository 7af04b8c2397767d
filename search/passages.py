"""Selection of the passages that a hit shows, even if they share no word with the query."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import fsum

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import SectionRole
from precedentes_core.domain.passages import Span, get_page_number, get_section_role, split_passages
from precedentes_core.legal.tokens import extract_terms, find_term_spans
from precedentes_core.stores.model_bundle import ModelBundle
from search.matching import OperandMatch, find_highlights
from search.query import Query
from search.results import Passage

MAX_PASSAGES = 2
MAX_ENCODED_PER_CASE = 8  # windows to encode when a case shares no term with the query
MAX_ENCODED_PER_PAGE = 160  # windows; beyond this limit, such a case shows its first window
MAX_PASSAGE_CHARACTERS = 1000  # a passage may extend into later windows, to show a whole match

# A window ends at a sentence boundary if one is within its maximum length, otherwise at a space.
_WINDOW = re.compile(
    r"\S(?:.{0,319}\Z|.{120,319}?[^\W\d]{4}[.;:!?](?=\s)|.{0,319}(?=\s)|.{0,319})", re.DOTALL
)


class PassageSelector:
    """A passage selector for the hits of one page, given a weight for each query term.

    With `sections`, only text with one of those roles is selected.
    """

    def __init__(
        self,
        models: ModelBundle,
        query: Query,
        term_weights: Mapping[str, float],
        sections: Sequence[SectionRole],
    ) -> None:
        self._models, self._query, self._term_weights = models, query, term_weights
        self._sections, self._terms = sections, frozenset(term_weights)
        self._encoded_count = 0

    def select_passages(self, case: Case, ranked_spans: Sequence[Span]) -> list[Passage]:
        """Return up to `MAX_PASSAGES` passages of `case`, with their highlights, sections and pages.

        They show an expression's matches, or else the `ranked_spans` that `case` was ranked by. With neither,
        they are the windows that have most of the query's terms.
        """
        if (expression := self._query.expression) and (
            matches := [
                m for m in find_highlights(expression, case.text) if self._is_in_sections(case, m.spans[0][0])
            ]
        ):
            windows = self._list_windows(case, _select_matched_spans(split_passages(case), matches))
            return _select_matching_passages(case, windows, matches)
        return [
            build_passage(case, span, self._find_terms(case.text, span))
            for span in ranked_spans[:MAX_PASSAGES] or self._select_windows(case)
        ]

    def _is_in_sections(self, case: Case, offset: int) -> bool:
        return not self._sections or get_section_role(case, offset) in self._sections

    def _list_windows(self, case: Case, passage_spans: Sequence[Span]) -> list[Span]:
        spans = (span for span in passage_spans if self._is_in_sections(case, span[0]))
        return [window.span() for span in spans for window in _WINDOW.finditer(case.text, *span)]

    def _select_windows(self, case: Case) -> list[Span]:
        windows = self._list_windows(case, split_passages(case))
        texts = [case.text[start:end] for start, end in windows]
        shared_terms = [self._term_weights.keys() & extract_terms(text) for text in texts]
        indexes = _choose_windows(shared_terms, self._term_weights.__getitem__)
        return [windows[index] for index in indexes or self._find_nearest_window(texts)]

    def _find_nearest_window(self, texts: list[str]) -> list[int]:
        """Return the index of the one of `texts` that the encoder finds nearest, if there is any."""
        if len(texts) <= 1 or self._encoded_count >= MAX_ENCODED_PER_PAGE:
            return [0] if texts else []
        indexes = np.linspace(0, len(texts) - 1, min(len(texts), MAX_ENCODED_PER_CASE)).astype(int)
        self._encoded_count += len(indexes)
        vectors = self._models.get_encoder().encode_documents([texts[index] for index in indexes])
        return [int(indexes[np.argmax(vectors @ self._query.vectors["encoder"][0])])]

    def _find_terms(self, text: str, span: Span) -> list[Span]:
        start, end = span
        return [
            (start + left, start + right) for left, right in find_term_spans(text[start:end], self._terms)
        ]


def _choose_windows[Key: Hashable](keys: Sequence[set[Key]], get_weight: Callable[[Key], float]) -> list[int]:
    """Return up to `MAX_PASSAGES` window indexes, chosen greedily by the weight of uncovered keys."""
    selected_indexes: list[int] = []
    covered_keys: set[Key] = set()
    while len(selected_indexes) < MAX_PASSAGES and any(window_keys - covered_keys for window_keys in keys):
        gains = [fsum(map(get_weight, window_keys - covered_keys)) for window_keys in keys]
        selected_indexes.append(gains.index(max(gains)))
        covered_keys |= keys[selected_indexes[-1]]
    return selected_indexes


def _select_matched_spans(spans: Sequence[Span], matches: Sequence[OperandMatch]) -> list[Span]:
    """Return those of the ascending `spans` that overlap one of `matches`."""
    starts = [start for start, _ in spans]
    indexes = {
        index
        for match in matches
        for index in range(
            bisect_right(starts, match.spans[0][0]) - 1, bisect_left(starts, match.spans[-1][1])
        )
    }
    return [spans[index] for index in sorted(indexes)]


def _select_matching_passages(
    case: Case, windows: Sequence[Span], matches: Sequence[OperandMatch]
) -> list[Passage]:
    """Return the passages that show the most distinct operands, with each match highlighted."""
    starts = [start for start, _ in windows]
    matches_by_window: list[list[OperandMatch]] = [[] for _ in windows]
    for match in matches:
        matches_by_window[bisect_right(starts, match.spans[0][0]) - 1].append(match)
    operands = [{match.operand for match in window_matches} for window_matches in matches_by_window]
    selected_indexes = _choose_windows(operands, lambda operand: 1)
    bounds: list[Span] = []
    for index in sorted(selected_indexes):
        start, match_end = starts[index], max(match.spans[-1][1] for match in matches_by_window[index])
        end = windows[bisect_right(starts, min(match_end, start + MAX_PASSAGE_CHARACTERS) - 1) - 1][1]
        if bounds and start < bounds[-1][1]:
            start, previous_end = bounds.pop()
            end = max(end, previous_end)
        bounds.append((start, end))
    spans = sorted({span for match in matches for span in match.spans})
    return [
        build_passage(
            case, (start, end), [(left, right) for left, right in spans if start <= left < right <= end]
        )
        for start, end in (bounds if selected_indexes == sorted(selected_indexes) else reversed(bounds))
    ]


def build_passage(case: Case, span: Span, highlights: Sequence[Span] = ()) -> Passage:
    """Return the passage of `case` at `span`. `highlights` are offsets into the case's text."""
    start, end = span
    return Passage(
        text=case.text[start:end],
        start=start,
        highlights=[(left - start, right - start) for left, right in highlights],
        section=get_section_role(case, start),
        page=get_page_number(case, start),
    )
