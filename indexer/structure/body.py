"""The text of a document, with the source page of each run of text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Self

from precedentes_core.domain.documents import PageStart
from precedentes_core.formats.folding import fold_text
from precedentes_core.formats.normalization import normalize_text

Span = tuple[int, int]


def normalize_line(text: str) -> str:
    """Return `text` normalized, as one line with single spaces."""
    return " ".join(normalize_text(text).split())


@dataclass(frozen=True, slots=True)
class TextRun:
    """A span of text within one page and one paragraph."""

    text: str
    page: int = 0  # 1-based; 0 if the file has no pages
    before: str = "\n"  # separator from the previous run: newline, tab (between cells), space or ""
    quoted: bool = False
    is_footnote: bool = False


@dataclass(frozen=True, slots=True)
class Paragraph:
    """One line of `Body.text`, with its offset and its folded form."""

    start: int
    text: str
    folded: str
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Body:
    """The content of a document, as a sequence of text runs."""

    runs: Sequence[TextRun]

    @cached_property
    def text(self) -> str:
        """The full text, with one paragraph per line."""
        return "".join(run.before + run.text if i else run.text for i, run in enumerate(self.runs))

    @cached_property
    def folded(self) -> str:
        return fold_text(self.text)

    @cached_property
    def _run_offsets(self) -> list[int]:
        starts, offset = [], 0
        for i, run in enumerate(self.runs):
            starts.append(offset := offset + (len(run.before) if i else 0))
            offset += len(run.text)
        return starts

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                line.start(), line[0], self.folded[line.start() : line.end()], self._is_quoted(line.start())
            )
            for line in re.finditer(r"\S(?:[^\n]*\S)?", self.text)
        ]

    def get_footnote_spans(self) -> list[Span]:
        """Return the spans of the runs that the reader found at the bottom of pages."""
        runs = zip(self._run_offsets, self.runs, strict=True)
        return [(start, start + len(run.text)) for start, run in runs if run.is_footnote]

    def _is_quoted(self, offset: int) -> bool:
        return self.runs[bisect_right(self._run_offsets, offset) - 1].quoted

    def get_page_numbers(self, spans: Iterable[Span]) -> tuple[int, ...]:
        """Return the sorted numbers of the pages that `spans` overlap."""
        page_numbers = {
            run.page
            for start, end in spans
            for run in self.runs[
                bisect_right(self._run_offsets, start) - 1 : bisect_left(self._run_offsets, end)
            ]
        }
        return tuple(sorted(page_numbers - {0}))

    def list_page_starts(self) -> tuple[PageStart, ...]:
        """Return the offsets at which the page changes, or none if the file has no pages."""
        runs = (pair for pair in zip(self._run_offsets, self.runs, strict=True) if pair[1].page)
        return tuple(PageStart(page, next(group)[0]) for page, group in groupby(runs, lambda p: p[1].page))

    def remove_spans(self, spans: Iterable[Span]) -> Self:
        """Return this body without the text in `spans`.

        The text after a removed span starts a new paragraph.
        """
        cuts = sorted(spans, reverse=True)
        if not cuts:
            return self
        kept_runs: list[TextRun] = []
        last_cut_end = -1
        for start, run in zip(self._run_offsets, self.runs, strict=True):
            end = start + len(run.text)
            while cuts and cuts[-1][0] < end:
                cut_start, cut_end = cuts.pop()
                kept_runs += _slice_run(run, start, last_cut_end, cut_start)
                last_cut_end = max(last_cut_end, cut_end)
            kept_runs += _slice_run(run, start, last_cut_end, end)
        return type(self)(kept_runs)


def _slice_run(run: TextRun, start: int, last_cut_end: int, end: int) -> list[TextRun]:
    """Return the part of `run`, which is at offset `start`, between `last_cut_end` and `end`."""
    text = run.text[max(last_cut_end - start, 0) : max(end - start, 0)].strip()
    if last_cut_end < start - len(run.before) and text == run.text:
        return [run]
    follows_cut = last_cut_end >= start - len(run.before)
    return [replace(run, text=text, before="\n" if follows_cut else run.before)] if text else []


@dataclass(frozen=True, slots=True)
class Extract:
    """A reader's output for one document."""

    body: Body
    margins: list[str] = field(default_factory=list)  # headers and footers: read for metadata, not indexed
    label: str = ""  # SEI's name for the document, from a page title, a bookmark or a page stamp
    part: str = ""
