"""Converts text to the stemmed terms that BM25 indexes and the fitted models count."""

import re
import threading
import unicodedata
from collections.abc import Sequence, Set
from functools import lru_cache
from importlib.resources import files
from itertools import chain

import Stemmer

from precedentes_core.formats.folding import fold_text

_PLACEHOLDER = r"\[[a-z]{2,20}\]"
_NUMBER = r"\d{1,3}(?:\.\d{3})+(?!\d)|\d+"
_LETTER = r"[^\W\d_ºª]"
# A placeholder is matched whole, so that "[parte]" is not taken for the word "parte".
WORD = re.compile(rf"{_LETTER}+(?:[\u0300-\u036f]+{_LETTER}*)*|{_NUMBER}|{_PLACEHOLDER}")

STOP_WORDS = frozenset((files("mappings") / "stopwords.txt").read_text("utf-8").split())
_MAX_WORD_LENGTH = 40
_CACHE_SIZE = 100_000

# Snowball's suffixes have accents, and it misses irregular plurals. Words are folded first, so that accents
# never matter, and then given the suffix that Snowball expects. The first matching row is used.
_SUFFIX_REPLACEMENTS = (
    ("coes", "ção"),
    ("cao", "ção"),
    ("oes", "ão"),
    ("aes", "ão"),
    ("aos", "ão"),
    ("ao", "ão"),
    ("encias", "ência"),
    ("encia", "ência"),
    ("ancias", "ância"),
    ("ancia", "ância"),
    ("aveis", "ável"),
    ("avel", "ável"),
    ("iveis", "ível"),
    ("ivel", "ível"),
    ("ais", "al"),
    ("eis", "el"),
    ("ois", "ol"),
    ("ns", "m"),
)
# Too short for the table: "leis" is not the plural of "lel".
_EXCEPTIONS = {"leis": "lei", "maes": "mae", "nao": "nao", "pais": "pais", "seis": "seis", "dois": "dois"}

# BM25 ignores positions, so the index repeats a text's first 3, 7, 12, 18 and 28 terms after it: a case
# states its subject first.
_REPEATED_PREFIX_LENGTHS = (3, 7, 12, 18, 28)
_END_OF_TEXT = "|"

_stemmer = Stemmer.Stemmer("portuguese", 0)
_stemmer_lock = threading.Lock()  # a stemmer keeps its state between steps


class _ChunkTermCache(dict[str, tuple[str, ...]]):
    """A cache of the terms of whitespace-delimited chunks, several times faster than matching `WORD`."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        chunk_terms = tuple(filter(None, map(to_term, WORD.findall(chunk))))
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(chunk) <= _MAX_WORD_LENGTH:
            self[chunk] = chunk_terms
        return chunk_terms


_chunk_term_cache = _ChunkTermCache()


def extract_terms(text: str) -> list[str]:
    """Return the stemmed terms of `text` in order, without stop words."""
    return list(chain.from_iterable(map(_chunk_term_cache.__getitem__, text.split())))


def find_term_spans(text: str, terms: Set[str]) -> list[tuple[int, int]]:
    """Return the span of each word of `text` whose term is in `terms`."""
    spans, end = [], 0
    for chunk in text.split():
        end = text.index(chunk, end) + len(chunk)
        if not terms.isdisjoint(_chunk_term_cache[chunk]):
            spans += [
                word.span()
                for word in WORD.finditer(text, end - len(chunk), end)
                if to_term(word[0]) in terms
            ]
    return spans


@lru_cache(maxsize=_CACHE_SIZE)
def to_term(word: str) -> str | None:
    """Return the term for `word`, one match of `WORD`, or None if it is not searchable."""
    folded = fold_text(unicodedata.normalize("NFKC", word)).lower()
    if folded.replace(".", "").isdigit():
        return folded.replace(".", "").lstrip("0")[:_MAX_WORD_LENGTH] or "0"
    if folded in STOP_WORDS or not folded.isalpha():
        return None
    with _stemmer_lock:
        return fold_text(_stemmer.stemWord(_restore_suffix(folded[:_MAX_WORD_LENGTH])))


def _restore_suffix(folded: str) -> str:
    if folded in _EXCEPTIONS:
        return _EXCEPTIONS[folded]
    for suffix, replacement in _SUFFIX_REPLACEMENTS:
        if folded.endswith(suffix) and len(folded) > len(suffix):
            return folded.removesuffix(suffix) + replacement
    return folded


def pack_terms(text_terms: Sequence[str]) -> str:
    """Return the BM25 field's value for a whitespace analyzer, with the first terms repeated."""
    repeated = (term for length in _REPEATED_PREFIX_LENGTHS for term in text_terms[:length])
    return " ".join([*text_terms, _END_OF_TEXT, *repeated])


def unpack_terms(packed: str) -> list[str]:
    return packed.partition(_END_OF_TEXT)[0].split()
