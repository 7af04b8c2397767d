"""The charges of a document that decides none, such as a report, as its accusation states them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from indexer.charges.grouping import get_article_key
from indexer.structure.body import Span
from indexer.structure.patterns import get_rule_pattern
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.legal.footnote_marks import CleanText
from precedentes_core.legal.norms import find_norms, get_key_depth, list_level_keys

_OPENING_LENGTH = 3000  # the start of a report, which summarizes the charges
_MAX_CUE_DISTANCE = 170
_MAX_LIST_GAP = 45  # characters between two citations that share one cue
_MAX_HEADING_LENGTH = 90
_MAX_CONTINUATION_LINES = 3
_LINE = re.compile(r"[^\n]+")
_PARAGRAPH_NUMBER = re.compile(r"\d{1,3}[.)] ")
_LIST_MARKER = re.compile(
    r"\(?(?:[a-z]{1,2}|[ivx]{1,6})(?:\.\d+|\.[ivx]+)*[.)] |[-–•] |\d+\.\d+\.? ", re.IGNORECASE
)
_FIELD_LABEL = re.compile(r"[A-ZÀ-Ú]\w+(?: \w+)?: ")
_FOOTNOTE = re.compile(r"\[?\d{1,3}\]? \W?(?:[A-ZÀ-Ú§]|fls?\b)|[“\"]?(?:Art(?:igo|\.)|§) ?\d")
_HEADING = re.compile(r"(?:[IVX]{1,5}|\d{1,2})(?:\.\d)?\W{1,3}[A-ZÀ-Ú][^.;:]*\.?$|[A-ZÀ-Ú ]{6,}\.?$")
_BARE_GAP = re.compile(r"[ ,;]*(?:e )?(?:[adn]?[oa]s? )?")
_CLAUSE_BOUNDARY = re.compile(
    r";(?: e\b)?,? |(?<=[a-z\d)”]{3})\. (?=[a-z]+ )|,? (?:bem como|alem de) (?=p(?:or|el))"
    r"|(?<=, e) (?=\(|p(?:or|el))"
)


@dataclass(slots=True)
class Accusation:
    """One charge: the provisions that it rests on, the main one first, and the clauses that state it."""

    norm_ids: list[str]
    spans: list[Span] = field(default_factory=list)


def find_accusations(text: str) -> list[Accusation]:
    """Return the charges that `text` states, in order.

    The accusation's concluding list is preferred to the summary that opens a report. A charge that cites no
    provision is not found.
    """
    clean = CleanText(text)
    folded = fold_text(clean.text)
    norms = sorted(find_norms(clean.text), key=lambda norm: norm.start)
    opening: list[Accusation] = []
    concluding: list[Accusation] = []
    others: list[Accusation] = []
    is_conclusion = cache(lambda span: bool(_get_pattern("conclusions").search(folded, *span)))
    for (start, end), introduction in _iter_statements(clean.text, folded):
        later = concluding if is_conclusion(introduction) else others
        target = opening if start < _OPENING_LENGTH else later
        first, last = (bisect_left(norms, offset, key=lambda norm: norm.start) for offset in (start, end))
        for clause, norm_ids in _iter_charge_clauses(folded, (start, end), norms[first:last]):
            target.append(Accusation(norm_ids, [clean.locate_span(*clause)]))
    accusations = _merge_accusations([*concluding, *opening] or others)
    for accusation in accusations:
        accusation.norm_ids += _find_definition(accusation.norm_ids, norms)
    return accusations


def _find_definition(norm_ids: Sequence[str], norms: Sequence[CitedNorm]) -> list[str]:
    """Return the most cited sub-item of the norm of `norm_ids`, if they are only its general clause.

    A norm without articles forbids several conducts in one item, and defines each in another.
    """
    if any("!art" in norm_id or get_key_depth(norm_id) > 1 for norm_id in norm_ids):
        return []
    key = _get_main_key(norm_ids[0])
    counts = Counter(n.id for n in norms if get_key_depth(n.id) > 1 and _get_main_key(n.id) == key)
    return [norm_id for norm_id, _ in counts.most_common(1)]


def _get_pattern(key: str) -> re.Pattern[str]:
    return get_rule_pattern(f"charges.statement.{key}", r"\b{}")


def _iter_statements(text: str, folded: str) -> Iterator[tuple[Span, Span]]:
    """Yield each paragraph or list item that may state a charge, with the paragraph that introduces it."""
    introduction: Span | None = None
    is_answer = False
    for start, end in _iter_paragraphs(text):
        if end - start <= _MAX_HEADING_LENGTH and _HEADING.match(text, start, end):
            if _get_pattern("accusation_headings").search(folded, start, end):
                is_answer, introduction = False, (start, end)
            elif start > _OPENING_LENGTH // 3 and _get_pattern("answers").search(folded, start, end):
                is_answer = True
        elif not (introduction and _LIST_MARKER.match(text, start)):
            if start < _OPENING_LENGTH // 2 or _get_pattern("introductions").search(folded, start, end):
                introduction = (start, end)
            elif _PARAGRAPH_NUMBER.match(text, start):
                introduction = None
        if introduction and not is_answer:
            yield (start, end), introduction


def _iter_paragraphs(text: str) -> Iterator[Span]:
    """Yield the paragraphs of `text` without its footnotes. A line that ends no sentence is continued."""
    pending: Span | None = None
    line_count, in_footnote = 0, False
    for line in _LINE.finditer(text):
        is_marked = any(pattern.match(line[0]) for pattern in (_PARAGRAPH_NUMBER, _LIST_MARKER, _FIELD_LABEL))
        is_heading = len(line[0]) <= _MAX_HEADING_LENGTH and bool(_HEADING.match(line[0]))
        in_footnote = bool(_FOOTNOTE.match(line[0])) or (in_footnote and not (is_marked or is_heading))
        if pending and (is_marked or is_heading or in_footnote or line_count > _MAX_CONTINUATION_LINES):
            yield pending
            pending = None
        if in_footnote:
            continue
        pending, line_count = ((pending[0], line.end()), line_count + 1) if pending else (line.span(), 0)
        if is_heading or line[0].rstrip().endswith((".", ":", ";")):
            yield pending
            pending = None
    if pending:
        yield pending


def _iter_charge_clauses(
    folded: str, statement: Span, norms: Sequence[CitedNorm]
) -> Iterator[tuple[Span, list[str]]]:
    """Yield the span and provisions of each clause of `statement` that cites one of `norms` as violated."""
    boundaries = [match.span() for match in _CLAUSE_BOUNDARY.finditer(folded, *statement)]
    clauses: dict[tuple[int, int], list[str]] = {}  # by the indexes of its first and last piece
    previous_end, is_charged = statement[0], False
    for (start, end), cited in groupby(norms, key=lambda norm: (norm.start, norm.end)):
        gap = folded[max(previous_end, start - _MAX_CUE_DISTANCE) : start]
        continues_list = is_charged and len(gap) <= _MAX_LIST_GAP
        is_charged, previous_end = _introduces_charge(gap, default=continues_list), end
        if not (is_charged and (norm_ids := [norm.id for norm in cited if get_key_depth(norm.id)])):
            continue
        first, last = bisect_left(boundaries, (start,)), bisect_left(boundaries, (end,))
        previous = next(reversed(clauses), None)
        if previous and (previous[1] == first or (continues_list and _BARE_GAP.fullmatch(gap))):
            first, norm_ids = previous[0], clauses.pop(previous) + norm_ids
        clauses[first, last] = norm_ids
    starts = [statement[0], *(end for _, end in boundaries)]
    ends = [*(start for start, _ in boundaries), statement[1]]
    return (((starts[first], ends[last]), norm_ids) for (first, last), norm_ids in clauses.items())


def _introduces_charge(gap: str, *, default: bool) -> bool:
    """Return whether the last cue in the text `gap` before a citation marks it as violated."""
    violation, other = (
        max((match.start() for match in _get_pattern(key).finditer(gap)), default=-1)
        for key in ("violations", "other_purposes")
    )
    return default if violation == other else violation > other


def _merge_accusations(accusations: Sequence[Accusation]) -> list[Accusation]:
    """Merge each of `accusations` into the first one that cites its main article."""
    merged: list[Accusation] = []
    by_article: dict[str, Accusation] = {}
    for accusation in accusations:
        keys = list(map(_get_main_key, accusation.norm_ids))
        if not (same := by_article.get(keys[0])):
            merged.append(same := Accusation(list(dict.fromkeys(accusation.norm_ids))))
            by_article |= {key: same for key in keys if key not in by_article}
        same.spans += accusation.spans
    return merged


def _get_main_key(norm_id: str) -> str:
    """Return the key of the article of `norm_id`, or of its whole norm if that is not divided in articles."""
    return get_article_key(norm_id) if "!art" in norm_id else list_level_keys(norm_id)[0]
