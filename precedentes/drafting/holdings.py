"""Selection of a quotation in which a ruling states its own position on a charge."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from pydantic import BaseModel, Field

from indexer.structure.patterns import get_rule_pattern
from precedentes.drafting.provisions import share_provision
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import PageStart, SectionRole
from precedentes_core.domain.sections import get_section_spans
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.norms import get_key_depth
from precedentes_core.legal.tokens import extract_terms

Side = Literal["supporting", "contrary"]  # to the accusation or the claim
Span = tuple[int, int]

MAX_QUOTATION_CHARACTERS = 700
_MIN_VOTE_CHARACTERS = 140
_PROVISION_FACTOR = 1.2
_UNFINISHED_LINE = re.compile(r"[^\n]{50}(?<![;,] e)(?<=[\w,])\n\Z")
_INNER_QUOTATION = re.compile(r"“[^“”]*”")
# Its group omits a label, and a closing sentence that reports a defeated vote.
_UNLABELED_LINE = re.compile(r"(?:(?i:ementa(?:\(s\))?|decisão) ?: *)?+((?:(?! Vencid[oa])[^\n])+)[^\n]*")
_LINE = re.compile(r"[^\n]+")
_PARAGRAPH_NUMBER = re.compile(r"(\d{1,3})[.)] +")
_SENTENCE_BREAK = re.compile(r"(?:(?<=[a-zà-ú)”]{4}\.)|(?<=/\d\d\.)|(?<=\d{4}\.)) +(?=[A-ZÀ-Ú])")
_OWN_PARAGRAPH = re.compile(r"[A-ZÀ-Ú](?!rt\.).*\.\d{0,3}")  # not a footnote, a list item or a fragment


class Holding(BaseModel):
    case_id: str
    text: str = Field(description="Exactly the case's text from `start` to `end`.")
    start: int
    end: int
    section: SectionRole
    page: int | None = Field(description="Of the original file. Null if it has no pages.")
    paragraph: int | None = Field(description="The number that the ruling prints before the paragraph.")
    is_truncated: bool = Field(description="The sentence continues after `end`.")


@dataclass(frozen=True, slots=True)
class Topic:
    """What a quotation should be about."""

    term_weights: Mapping[str, float]
    provisions: Sequence[str] = ()  # norm ids


def select_holding(ruling_cases: Sequence[Case], topic: Topic, side: Side | None) -> Holding | None:
    """Return the passage of one ruling's cases that is closest to `topic` and agrees with `side`.

    A vote is preferred, then the headnote, then the operative part. A ruling by majority is not quoted from
    its votes, since one that lost on a single point is not marked as a dissent.
    """
    attempts: list[tuple[SectionRole, Side | None]] = [
        ("vote", side), ("headnote", side), ("operative", side), ("headnote", None),
    ]  # fmt: skip
    for role, required_side in attempts:
        candidates = [
            (score, case, span)
            for case in ruling_cases
            for span in _iter_spans(case, role)
            if _states_position(case.text[slice(*span)], role, required_side)
            and (score := _score_passage(case, span, topic))
        ]
        if candidates:
            _, case, span = max(candidates, key=lambda candidate: candidate[0])
            return _build_holding(case, span, role)
    return None


def score_terms(text: str, term_weights: Mapping[str, float]) -> float:
    """Return the total weight of the distinct terms of `text`, discounted by its length."""
    terms = set(extract_terms(text))
    return math.fsum(term_weights.get(term, 0) for term in terms) / math.pow(len(terms) + 10, 0.4)


def find_page(page_starts: Sequence[PageStart], offset: int) -> int | None:
    """Return the page of the character at `offset`, or None if the text has no pages."""
    index = bisect_right(page_starts, offset, key=attrgetter("start"))
    return page_starts[index - 1].page if index else None


def find_paragraph_number(text: str, offset: int) -> int | None:
    """Return the number printed before the paragraph of `text` that contains `offset`, if it has one."""
    number = _PARAGRAPH_NUMBER.match(text, text.rfind("\n", 0, offset) + 1)
    return int(number[1]) if number else None


def _has_cue(key: str, folded: str) -> bool:
    return bool(get_rule_pattern(f"holdings.{key}", r"\b{}").search(folded))


def _iter_spans(case: Case, role: SectionRole) -> Iterator[Span]:
    """Yield the spans of `case` that may be quoted from its sections with `role`."""
    for start, end in get_section_spans(case.sections, role):
        if role != "vote":
            lines = _UNLABELED_LINE.finditer(case.text, start, end)
            yield from (
                line.span(1) for line in lines if not _continues_sentence(case.text, line.start(), start)
            )
        elif case.unanimous is not False:
            for paragraph in _iter_own_paragraphs(case.text, start, end):
                yield from _iter_sentence_runs(case.text, *paragraph)


def _continues_sentence(text: str, line_start: int, section_start: int) -> bool:
    """Return whether the line at `line_start` follows a long line of its section that ends no sentence."""
    return bool(_UNFINISHED_LINE.search(text, max(section_start, line_start - 60), line_start))


def _iter_own_paragraphs(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield the paragraphs of a vote, without their numbers, that neither quote nor report someone else.

    A paragraph after a colon or inside quotation marks is someone else's. So is one without a number, in a
    vote that numbers its paragraphs.
    """
    lines = list(_LINE.finditer(text, start, end))
    has_numbers = sum(bool(_PARAGRAPH_NUMBER.match(line[0])) for line in lines) > len(lines) // 4
    is_quoted = follows_colon = False
    for line in lines:
        number = _PARAGRAPH_NUMBER.match(line[0])
        body_start = line.start() + (number.end() if number else 0)
        is_own = not (is_quoted or follows_colon) and (number or not has_numbers)
        if (
            is_own
            and _OWN_PARAGRAPH.fullmatch(text, body_start, line.end())
            and not _has_cue("reported_speech", fold_text(line[0]))
        ):
            yield body_start, line.end()
        opening, closing = line[0].rfind("“"), line[0].rfind("”")
        is_quoted = opening > closing or (is_quoted and closing < 0) != (line[0].count('"') % 2 == 1)
        follows_colon = line[0].rstrip("0123456789 ").endswith(":")


def _iter_sentence_runs(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield, from each sentence of a paragraph, the longest run of sentences that fits in a quotation."""
    breaks = [match.span() for match in _SENTENCE_BREAK.finditer(text, start, end)]
    ends = [*(break_start for break_start, _ in breaks), end]
    for run_start in (start, *(break_end for _, break_end in breaks)):
        run_end = ends[bisect_right(ends, run_start + MAX_QUOTATION_CHARACTERS) - 1]
        run = text[run_start:run_end]
        if _MIN_VOTE_CHARACTERS <= len(run) <= MAX_QUOTATION_CHARACTERS and run.count("“") == run.count("”"):
            yield run_start, run_end


def _states_position(text: str, role: SectionRole, side: Side | None) -> bool:
    """Return whether the passage `text`, of a section with `role`, may be quoted for `side`."""
    folded = fold_text(_INNER_QUOTATION.sub("", text))
    rejects, confirms = _has_cue("rejection", folded), _has_cue("confirmation", folded)
    if role != "vote":
        penalizes = _has_cue("penalty", folded)
        return {"supporting": penalizes or not rejects, "contrary": rejects, None: True}[side]
    agrees = {"supporting": confirms and not rejects, "contrary": rejects and not confirms, None: True}[side]
    is_on_merits = not (_has_cue("penalty", folded) or _has_cue("procedure", folded))
    return agrees and is_on_merits and _has_cue("own_voice", folded)


def _score_passage(case: Case, span: Span, topic: Topic) -> float:
    """Return how close `span` of `case` is to `topic`, or 0 if it cites only other provisions."""
    score = score_terms(case.text[slice(*span)], topic.term_weights)
    cited = [norm.id for norm in case.citations if span[0] <= norm.start < span[1] and get_key_depth(norm.id)]
    if not (cited and topic.provisions):
        return score
    return score * _PROVISION_FACTOR * share_provision(cited, topic.provisions)


def _build_holding(case: Case, span: Span, role: SectionRole) -> Holding:
    start, end = span
    if is_truncated := end - start > MAX_QUOTATION_CHARACTERS:
        limit = start + MAX_QUOTATION_CHARACTERS
        end = space if (space := case.text.rfind(" ", start + 1, limit)) > 0 else limit
    return Holding(
        case_id=case.id,
        text=case.text[start:end],
        start=start,
        end=end,
        section=role,
        page=find_page(case.page_starts, start),
        paragraph=find_paragraph_number(case.text, start) if role == "vote" else None,
        is_truncated=is_truncated,
    )
