"""The queries that one ruling yields: its report, and the text around each citation in its votes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Section, SectionRole
from precedentes_core.domain.passages import list_citation_contexts
from precedentes_core.domain.sections import get_section_spans, get_section_text
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.rulings import find_ruling_mentions
from search.request import MAX_QUERY_CHARACTERS

type QueryKind = Literal["report", "point"]

NUMBER_MASK = "[processo]"
MIN_REPORT_CHARACTERS = 500
MAX_NOTE_SHARE = 0.5  # of a point; the text around an endnote is other notes, on other subjects
MIN_POINT_WORDS = 40  # fewer remain where the text is only a list of citations

_PARTS_BY_ROLE: dict[SectionRole, SectionRole] = {
    "report": "report", "defence": "report", "vote": "vote", "dissent": "vote",
}  # fmt: skip
_FILLER = "\0"  # replaces each character of a number, so that offsets stay valid
_FILLER_RUN = re.compile(f"{_FILLER}+")
_CAPITALIZED_WORD = r"[A-ZÀ-Ý][^\W\d_]+"
# A citation's rapporteur and date identify the cited ruling as its number does.
_NAME_OR_DATE = re.compile(
    rf"\b{_CAPITALIZED_WORD}(?:\s(?:d[aeo]s?\s)?{_CAPITALIZED_WORD})+"
    r"|\b\d\d?º?[./-]\d\d?[./-]\d{2,4}\b|\b\d\d?º?\sde\s[^\W\d]+\sde\s\d{4}\b"
)
_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class QueryText:
    """A masked excerpt of a ruling, and the citation keys that answer it."""

    kind: QueryKind
    text: str
    cited_keys: frozenset[str]
    known_keys: frozenset[str] = frozenset()  # cited by the report itself, so their rulings are no answer


def iter_query_texts(ruling: Case) -> Iterator[QueryText]:
    """Yield the queries of `ruling`, which holds the text of its whole document."""
    parts = _list_parts(ruling)
    starts = [part.start for part in parts]

    def select_mentions(role: SectionRole) -> Case:
        mentions = (
            mention
            for mention in ruling.ruling_mentions
            if (index := bisect_right(starts, mention.start) - 1) >= 0
            and parts[index].role == role
            and mention.start < parts[index].end
        )
        return ruling.copy_with_changes(ruling_mentions=tuple(mentions))

    report, votes, text = select_mentions("report"), select_mentions("vote"), _fill_numbers(ruling)
    report_text = _FILLER_RUN.sub(NUMBER_MASK, get_section_text(text, parts, "report"))
    if len(report_text) >= MIN_REPORT_CHARACTERS:
        yield QueryText("report", report_text[:MAX_QUERY_CHARACTERS], _get_keys(votes), _get_keys(report))
    note_spans = get_section_spans(ruling.sections, "footnote")
    for context in list_citation_contexts(votes):
        note_length = sum(
            max(min(end, context.end) - max(start, context.start), 0) for start, end in note_spans
        )
        if note_length > MAX_NOTE_SHARE * (context.end - context.start):
            continue
        # The first and last words may be cut.
        words = text[context.start : context.end].replace(_FILLER, " ").split()[1:-1]
        point_text = " ".join(_NAME_OR_DATE.sub(" ", " ".join(words)).split())
        if len(_WORD.findall(point_text)) >= MIN_POINT_WORDS:
            yield QueryText("point", point_text, frozenset(context.keys))


def _list_parts(ruling: Case) -> list[Section]:
    """Return the sections of `ruling` that belong to its report or to a vote, with one of those two roles.

    Notes belong to the report or vote that precedes them, even if a signature lies between the two.
    """
    parts: list[Section] = []
    for section in ruling.sections:
        role = parts[-1].role if section.role == "footnote" and parts else _PARTS_BY_ROLE.get(section.role)
        if role:
            parts.append(Section(role, section.start, section.end))
    return parts


def _fill_numbers(ruling: Case) -> str:
    """Return the text of `ruling` with `_FILLER` in place of the number of each process and ruling."""
    characters = list(ruling.text)
    # The stored mentions omit the ruling's own numbers.
    own_mentions = find_ruling_mentions(ruling.text, fold_text(ruling.text), ruling.court)
    for start, end in (
        (m.start, m.end) for mentions in (ruling.ruling_mentions, own_mentions) for m in mentions
    ):
        characters[start:end] = _FILLER * (end - start)
    return "".join(characters)


def _get_keys(ruling: Case) -> frozenset[str]:
    return frozenset(mention.key for mention in ruling.ruling_mentions)
