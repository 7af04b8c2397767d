"""The cases, queries and files of each round."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
import pypdfium2
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from benchmarks.page import RULING_QUERIES
from benchmarks.ruling_samples import sample_queries, sample_rulings
from benchmarks.stack import Stack
from precedentes_core.legal.norms import list_level_keys

EXPORTED_CASE_COUNT = 200
MIN_BACKLOG_SIZE = 100
FILE_PAGE_COUNT = 50
FILE_CHARACTERS = 130_000  # about `FILE_PAGE_COUNT` pages in `_PDF_STYLE`
FILE_SUFFIXES = ("pdf", "docx", "txt")
_PDF_STYLE = ParagraphStyle("ruling", fontSize=12, leading=19, spaceAfter=4)


@dataclass(frozen=True)
class RoundInputs:
    number: int
    hit: dict[str, Any]  # an indexed case
    other_case_ids: list[str]
    keywords: str
    legal_point: str
    report: str
    provision: str
    party: str
    backlog_outcome: str  # an archive of rulings has no pending cases to share
    files: dict[str, Path]  # one real ruling of about `FILE_PAGE_COUNT` pages, by suffix
    output_directory: Path

    @property
    def expression(self) -> str:
        words = sorted(self.keywords.split(), key=len)
        return f"{words[-1]} e ({words[-2]} ou multa)"


def prepare_inputs(
    stack: Stack, collection: str, shared: Path, round_count: int, directory: Path
) -> list[RoundInputs]:
    """Choose the inputs of each round, and write its files under `directory`."""
    hit_count = round_count + EXPORTED_CASE_COUNT
    hits = stack.search_collection(collection, text="responsabilidade por dano", top=hit_count, depth=300)[
        "hits"
    ]
    provisions = _list_common_articles(hits)
    parties = [party for hit in hits for party in hit["parties"]] or ["Banco"]
    pending_count = stack.search_collection(collection, sort="date", filters={"outcome": ["pending"]})[
        "total"
    ]
    queries = sample_queries(shared)
    rulings = sorted(sample_rulings(shared).values(), key=lambda text: abs(len(text) - FILE_CHARACTERS))
    rounds = [
        RoundInputs(
            number=number,
            hit=hit,
            other_case_ids=[other["id"] for other in hits[round_count:]],
            keywords=RULING_QUERIES[number],
            legal_point=queries["legal points"][number],
            report=queries["reports"][number],
            provision=provisions[number % len(provisions)],
            party=parties[number % len(parties)],
            backlog_outcome="pending" if pending_count >= MIN_BACKLOG_SIZE else "acquitted",
            files=write_files(rulings[number], directory / f"ruling-{number}"),
            output_directory=directory,
        )
        for number, hit in enumerate(hits[:round_count])
    ]
    page_counts = ", ".join(str(len(pypdfium2.PdfDocument(inputs.files["pdf"]))) for inputs in rounds)
    print(
        f"The files are real rulings of {page_counts} pages. An export has {len(hits) - round_count} cases.\n"
    )
    return rounds


def write_files(text: str, stem: Path) -> dict[str, Path]:
    """Write `text` in each format of `FILE_SUFFIXES`, and return the paths by suffix."""
    paths = {suffix: stem.with_suffix(f".{suffix}") for suffix in FILE_SUFFIXES}
    paragraphs = [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]
    paths["txt"].write_text(text)
    SimpleDocTemplate(str(paths["pdf"])).build([Paragraph(escape(part), _PDF_STYLE) for part in paragraphs])
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(str(paths["docx"]))
    return paths


def _list_common_articles(hits: list[dict[str, Any]]) -> list[str]:
    """Return the articles that `hits` decide most often or, if their results name none, cite most often."""
    decided_ids = [norm_id for hit in hits for row in hit["sanctions"] for norm_id in row["norms"]]
    norm_ids = decided_ids or [norm["id"] for hit in hits for norm in hit["norms"]]
    articles = Counter(key for norm_id in norm_ids for key in list_level_keys(norm_id)[1:2])
    return [key for key, _ in articles.most_common()] or ["Lei 8.666/93"]
