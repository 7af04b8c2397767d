"""Pairs of a citing and a cited case, on which the term space of long rulings is trained."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.holdout import is_held_out
from precedentes_core.fitted.arrays import Floats, Integers

type Citation = tuple[int, list[int]]  # the index of a citing case, and those of the cited matter's cases


def list_citations(cases: Sequence[Case]) -> list[Citation]:
    """Return the citations among `cases` that may be trained on.

    All readers share the models, so the citations of restricted rulings are left out.
    """
    indexes_by_key: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        for key in case.citation_keys if case.access == "publico" else ():
            indexes_by_key[key].append(index)
    citations: list[Citation] = []
    for index, case in enumerate(cases):
        if case.access != "publico" or is_held_out(case.source):
            continue
        cited_by_matter: dict[str, set[int]] = defaultdict(set)
        for mention in case.ruling_mentions:
            for cited in indexes_by_key.get(mention.key, ()):
                cited_by_matter[cases[cited].family].add(cited)
        citations += [(index, sorted(cited)) for key, cited in cited_by_matter.items() if key != case.family]
    return citations


def select_nearest_pairs(citations: Sequence[Citation], rows: Sequence[int], vectors: Floats) -> Integers:
    """Return a pair of indexes into `vectors` for each citation: the citing case, and the nearest cited one.

    `rows` has the case index of each of `vectors`. A citation of cases outside them is skipped.
    """
    indexes = {row: index for index, row in enumerate(rows)}
    pairs = []
    for citing, cited in citations:
        if citing in indexes and (options := [indexes[row] for row in cited if row in indexes]):
            pairs.append((indexes[citing], options[np.argmax(vectors[options] @ vectors[indexes[citing]])]))
    return np.array(pairs, np.int64).reshape(-1, 2)
