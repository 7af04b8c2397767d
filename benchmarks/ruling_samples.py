"""Seeded samples of the CVM's full-length rulings, and of queries for them."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from benchmarks.stack import read_queries, read_texts
from precedentes_core.legal.tokens import to_term

KEYWORD_TERM_COUNTS = (2, 2, 3, 3, 4)
_LOWER_CASE_RUN = re.compile(r"\b[a-zà-ÿ]+(?: [a-zà-ÿ]+){3,}\b")


def sample_rulings(shared: Path, ruling_count: int | None = None) -> dict[str, str]:
    """Return the texts of `ruling_count` rulings, by default of all, in a seeded random order."""
    rulings = sorted(read_texts(shared / "data/cvm-precedents/corpus.jsonl.gz").items())
    random.Random(0).shuffle(rulings)
    return dict(rulings[:ruling_count])


def sample_queries(shared: Path) -> dict[str, list[str]]:
    """Return distinct queries of each kind, in a seeded random order. All come from later rulings."""
    rng = random.Random(0)
    points, reports = (
        sorted(set(read_queries(shared / "data" / name).values()))
        for name in ("cvm-propositions", "cvm-precedents")
    )
    queries = {"keywords": extract_keyword_queries(points, rng), "legal points": points, "reports": reports}
    for texts in queries.values():
        rng.shuffle(texts)
    return queries


def extract_keyword_queries(texts: Iterable[str], rng: random.Random) -> list[str]:
    """Return distinct phrases of `texts` that have two to four terms, and begin and end with one."""
    phrases = set()
    for text in texts:
        for words in map(str.split, _LOWER_CASE_RUN.findall(text)):
            term_positions = [position for position, word in enumerate(words) if to_term(word)]
            if len(term_positions) >= (term_count := rng.choice(KEYWORD_TERM_COUNTS)):
                first = rng.randrange(len(term_positions) - term_count + 1)
                phrases.add(
                    " ".join(words[term_positions[first] : term_positions[first + term_count - 1] + 1])
                )
    return sorted(phrases)
