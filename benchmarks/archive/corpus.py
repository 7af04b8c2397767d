"""Synthetic full-length rulings, recombined from the paragraphs of real ones.

The archive consists of editions of the real corpus. In each edition, a ruling has a new process number, and
half of its prose comes from other rulings on its theme. Citations point to rulings of the same edition.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.sanctions import read_jsonl
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.process_numbers import iter_process_numbers, normalize_process_number

REPLACED_SHARE = 0.5
KEPT_OPENING_PARAGRAPHS = 5  # the caption, the headnote and the operative part
_EDITION = "\0"  # in a process number, the placeholder for the edition's number
_PARAGRAPH = re.compile(r".{400,}?[^\W\d]{3}\.\n|.+", re.DOTALL)
_HEADING = re.compile(r"^[^a-z\n]*[A-Z]{4}[^a-z\n]*$|^(?:Voto|Relat[oó]rio|Processo Admin)", re.MULTILINE)
_SERIAL_AND_YEAR = re.compile(r"0*(\d{1,3})/(?:19|20)?(\d\d)")


@dataclass(frozen=True, slots=True)
class Template:
    """The paragraphs of a real ruling, with placeholders in its process numbers."""

    theme: str
    paragraphs: list[str]


def generate_rulings(corpus_path: Path) -> Iterator[tuple[str, str]]:
    """Yield an endless, seeded sequence of ids and texts."""
    templates = _load_templates(corpus_path)
    prose_by_theme: dict[str, list[list[str]]] = defaultdict(list)
    for template in templates:
        if prose := list(filter(_is_prose, template.paragraphs[KEPT_OPENING_PARAGRAPHS:])):
            prose_by_theme[template.theme].append(prose)
    rng = random.Random(0)
    for edition in count(1):
        rng.shuffle(templates)
        for number, template in enumerate(templates):
            text = _recombine_paragraphs(template.paragraphs, prose_by_theme[template.theme], rng)
            yield f"ruling-{edition}-{number}", text.replace(_EDITION, str(edition))


def _recombine_paragraphs(paragraphs: Sequence[str], donors: Sequence[list[str]], rng: random.Random) -> str:
    """Replace some prose `paragraphs` with one at the same relative position in one of `donors`."""
    selected = list(paragraphs)
    for index in range(KEPT_OPENING_PARAGRAPHS, len(paragraphs) - 1):
        if rng.random() < REPLACED_SHARE and _is_prose(paragraphs[index]):
            donor = rng.choice(donors)
            selected[index] = donor[len(donor) * index // len(paragraphs)]
    return "".join(selected)


def _is_prose(paragraph: str) -> bool:
    return paragraph.endswith(".\n") and not _HEADING.search(paragraph)


def _load_templates(corpus_path: Path) -> list[Template]:
    serials: dict[str, int] = {}

    def build_placeholder(key: str) -> str:
        return f"RJ2000/{_EDITION}{serials.setdefault(key, len(serials)):04}"

    templates = []
    for record in read_jsonl(corpus_path):
        text = record["text"].replace(_EDITION, "")
        for number in reversed(list(iter_process_numbers(fold_text(text)))):
            text = text[: number.start] + build_placeholder(number.key) + text[number.end :]
        for own_number in record["metadata"]["process_numbers"]:
            # A number such as "05/2008" cannot be recognized by its format alone.
            if match := _SERIAL_AND_YEAR.fullmatch(own_number):
                spellings = rf"(?<![\d/.])0*{match[1]} ?/ ?(?:19|20)?{match[2]}(?![\d/])"
                text = re.sub(spellings, build_placeholder(normalize_process_number(own_number)), text)
        templates.append(Template(str(record["metadata"]["theme"]), _PARAGRAPH.findall(text)))
    return templates
