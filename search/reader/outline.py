"""The outline of a ruling: its main parts, and the headings in each."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from precedentes_core.domain.documents import Section, SectionRole
from search.reader.models import Heading, OutlinePart

MAX_HEADING_LENGTH = 120
MIN_ANNEX_LENGTH = 3000  # a shorter `other` section is a closing formula or a list of signatures
MIN_DEFENCE_LENGTH = 1500  # of a defence that is listed although it has no heading

_SHORT_LINE = re.compile(rf"^[^\n]{{4,{MAX_HEADING_LENGTH}}}$", re.MULTILINE)
_NUMBERED_TITLE = re.compile(
    r"(?P<number>(?:[IVX]{1,5}|[A-H]|\d\d?)(?:\.(?:\d\d?|[IVX]{1,4}|[a-hA-H]))*)"
    r"(?:[.)] ?[-–—]? ?| ?[-–—] ?| )(?P<title>[A-ZÀ-Ú][^\W\d].*)"
)
_USUAL_TITLE = re.compile(
    r"D(?:[oa]s?|[OA]S?) \w\w|(?i:(?:objeto|origem|introdução|(?:os )?fatos|(?:a )?acusação|defesas?|"
    r"responsabilidades?|preliminar(?:es|mente)?|m[eé]rito|dosimetria|conclus(?:ão|ões))$)"
)
_TITLED_ROLES = ("report", "defence", "vote", "dissent", "other")


def build_outline(text: str, sections: Sequence[Section]) -> list[OutlinePart]:
    """Return the parts of the ruling `text`, which cover it, or none if it has no `sections`."""
    starts = list(_iter_part_starts(sections))
    parts = [
        OutlinePart(role=role, start=start, end=end, headings=[])
        for (role, start), end in zip(starts, [*(start for _, start in starts[1:]), len(text)], strict=False)
    ]
    for section, previous in zip(sections, [None, *sections], strict=False):
        if section.role in _TITLED_ROLES:
            part = parts[bisect_right(parts, section.start, key=attrgetter("start")) - 1]
            part.headings += _find_headings(text, section, previous)
    return parts


def _iter_part_starts(sections: Sequence[Section]) -> Iterator[tuple[SectionRole, int]]:
    """Yield the role and the start of each part.

    A part includes the caption before it, and its footnotes and signatures. A defence is part of the report.
    """
    part_role: SectionRole | None = None
    caption_start: int | None = None
    is_closed = False
    for section in sections:
        role = "report" if section.role == "defence" else section.role
        if part_role is None:
            yield (part_role := role), 0
        elif role == "heading":
            caption_start = section.start if caption_start is None else caption_start
        elif role == "other" and section.end - section.start < MIN_ANNEX_LENGTH:
            is_closed = True
        elif role != "footnote":
            is_next_vote = role in ("vote", "dissent") and (is_closed or caption_start is not None)
            if role != part_role or is_next_vote:
                yield (part_role := role), section.start if caption_start is None else caption_start
            caption_start, is_closed = None, False


def _find_headings(text: str, section: Section, previous: Section | None) -> list[Heading]:
    headings = [
        Heading(start=line.start(), title=line[0].strip(), section=section.role)
        for line in _SHORT_LINE.finditer(text, section.start, section.end)
        if _is_heading(line[0].strip())
    ]
    starts_defence = (
        section.role == "defence"
        and section.end - section.start >= MIN_DEFENCE_LENGTH
        and not (previous and previous.role == "footnote")
    )
    if starts_defence and not (headings and headings[0].start < section.start + MAX_HEADING_LENGTH):
        headings.insert(0, Heading(start=section.start, title=None, section=section.role))
    return headings


def _is_heading(line: str) -> bool:
    """Return whether `line` is a title, and not a list item, a quoted provision or a wrapped sentence."""
    numbered = _NUMBERED_TITLE.fullmatch(line)
    title = numbered["title"] if numbered else line
    if line.endswith((",", ";", ":")) or sum(map(str.isdigit, title)) > len(title) / 4:
        return False
    if title.isupper():
        return bool(numbered or _USUAL_TITLE.match(title))
    if line.endswith(".") or len(title) > MAX_HEADING_LENGTH / 2:
        return False
    return bool(_USUAL_TITLE.match(title) or (numbered and numbered["number"][0] in "IVX"))
