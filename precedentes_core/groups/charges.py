"""Moves the vectors of full-length rulings toward the charges that they state.

Most of a ruling is procedure, evidence and names, so its own vector says little about the conduct. Its title,
headnote and broken provisions state the conduct directly.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS
from precedentes_core.fitted import FittedModels, Floats, normalize_rows
from precedentes_core.groups.subject_terms import select_subject_terms
from precedentes_core.groups.vectors import concatenate_spaces
from precedentes_core.legal.names import anonymize_text
from precedentes_core.legal.norms import get_key_depth
from precedentes_core.legal.tokens import extract_terms

HEADNOTE_CHARACTERS = 600
# Weights relative to a weight of 1 for the case's own vector.
HEADNOTE_WEIGHT = 1.0
TITLE_WEIGHT = 0.5
PROVISION_WEIGHT = 1.0
FULL_HEADNOTE_COSINE = 0.3  # below it, the headnote is partly about another charge, and its weight decreases


@dataclass(frozen=True, slots=True)
class Charge:
    """The anonymized statement of one case's conduct."""

    title: str
    headnote: str
    provisions: tuple[str, ...]  # the keys of the broken laws and articles

    @classmethod
    def from_case(cls, case: Case) -> Self | None:
        """Return the charge of `case`, or None unless it is a long ruling or one charge of a ruling."""
        if not case.sections or (
            case.title == case.document_title and case.sections[-1].end <= MAX_ENCODED_CHARACTERS
        ):
            return None
        return cls(
            anonymize_text(case.title, case.parties),
            anonymize_text(case.headnote or "", case.parties)[:HEADNOTE_CHARACTERS],
            tuple(key for key in case.broken_norms if get_key_depth(key) <= 1),
        )


def add_charge_texts(vectors: Floats, charges: Sequence[Charge], models: FittedModels) -> Floats:
    """Return `vectors` plus the weighted vectors of the titles and headnotes of `charges`, not normalized."""
    if "lsa" not in models.dimensions:
        return vectors
    headnotes = _embed_subject_terms([charge.headnote for charge in charges], models)
    titles = _embed_subject_terms([charge.title for charge in charges], models)
    relevance = np.clip(np.einsum("ij,ij->i", vectors, headnotes) / FULL_HEADNOTE_COSINE, 0, 1)
    sums: Floats = vectors + HEADNOTE_WEIGHT * relevance[:, None] * headnotes + TITLE_WEIGHT * titles
    return sums


def compute_charge_vectors(vectors: Floats, charges: Sequence[Charge], models: FittedModels) -> Floats:
    """Return unit vectors that combine `vectors` with the texts and the provisions of `charges`.

    Each provision has a pseudorandom direction, weighted by its IDF. Such directions are nearly orthogonal,
    so only shared provisions raise a cosine (random indexing; Kanerva and others, 2000).
    """
    provisions = np.zeros_like(vectors)
    for total, charge in zip(provisions, charges, strict=True):
        for key in charge.provisions:
            total += models.norms.get_idf(key) * _generate_direction(key, len(total))
    return normalize_rows(
        add_charge_texts(vectors, charges, models) + PROVISION_WEIGHT * normalize_rows(provisions)
    )


def _embed_subject_terms(texts: Sequence[str], models: FittedModels) -> Floats:
    """Return the unit vectors of `texts` in the grouping space, with zeros in all spaces but LSA."""
    spaces = {name: np.zeros((len(texts), width), np.float32) for name, width in models.dimensions.items()}
    term_lists = [select_subject_terms(extract_terms(text)) for text in texts]
    return concatenate_spaces(spaces | {"lsa": models.embed_passages(term_lists)})


@lru_cache(maxsize=4096)
def _generate_direction(key: str, dimension: int) -> Floats:
    return normalize_rows(np.random.default_rng(zlib.crc32(key.encode())).normal(size=dimension))
