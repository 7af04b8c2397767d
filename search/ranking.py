"""The ranking function that search, evaluation and tuning share."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from precedentes_core.domain.passages import Span
from precedentes_core.fitted import Floats
from search.candidates import Candidates, find_candidates
from search.context import SearchContext
from search.diversity import compute_penalties, find_matter_repeats, interleave_processes
from search.fusion import compute_density_factor, fuse_scores
from search.plan import SearchPlan, build_search_plan
from search.profile_resolution import resolve_profile
from search.profiles import Profile
from search.query import Query
from search.request import Options
from search.second_stage import score_second_stage
from search.signals import SIGNALS

NEAR_DUPLICATE_COSINE = 0.97  # in every space
SPARSE_SIGNALS = ("citing_text", "authority")  # in a collection with few citations
MAX_SOLE_MATCHES = 10
DIVERSITY = "diversity"  # the contribution that lowers a case deferred by `interleave_processes`


@dataclass(frozen=True, slots=True)
class Ranking:
    """The candidates of one query, with their scores by signal and their order."""

    candidates: Candidates
    profile: Profile
    raw_scores: dict[str, Floats]
    contributions: dict[str, Floats]  # they add up to the score
    order: list[int]  # positions among the candidates, best first
    # positions omitted from `order`, by the position that they duplicate
    near_duplicates: dict[int, list[int]]

    def list_passage_spans(self, position: int) -> list[Span]:
        """Return the spans of the passages that ranked the candidate at `position`, the lexical one first."""
        spans = (passages.spans[position] for passages in self.candidates.passages.values())
        return list(dict.fromkeys(filter(None, spans)))

    @property
    def ids(self) -> list[str]:
        return [self.candidates.ids[position] for position in self.order]


def rank_candidates(context: SearchContext, query: Query, options: Options) -> Ranking:
    """Retrieve, score and order the candidates of `query`."""
    profile = resolve_profile(context, query, options)
    if options.filters.process_number:  # the reader asked for the cases of one process
        query = replace(query, collapses_matters=False)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(query.vectors.get, "encoder")  # encodes meanwhile; the next read raises any error
        plan = build_search_plan(context, query, profile, options)
        candidates = find_candidates(plan)
    return build_ranking(candidates, compute_raw_scores(context, plan, candidates), profile)


def compute_raw_scores(context: SearchContext, plan: SearchPlan, candidates: Candidates) -> dict[str, Floats]:
    """Return the unnormalized scores of each first-stage signal that applies to the query of `plan`."""
    models = context.models.get_fitted_models()
    scores_by_signal = {
        name: signal.score(plan, candidates, models) for name, signal in SIGNALS.items() if signal.score
    }
    return {name: scores for name, scores in scores_by_signal.items() if scores is not None}


def build_ranking(candidates: Candidates, raw_scores: dict[str, Floats], profile: Profile) -> Ranking:
    """Fuse `raw_scores` with the weights of `profile`, and order the candidates.

    It does no I/O, so the tuner can try other weights on scores that were fetched once.
    """
    contributions = fuse_scores(raw_scores, profile.weights, profile.fusion)
    for name in contributions.keys() & SPARSE_SIGNALS:
        contributions[name] *= compute_density_factor(raw_scores[name])
    contributions |= score_second_stage(contributions, candidates.vectors, profile)
    if "bm25" in contributions and (sole_matches := _find_sole_matches(candidates)).any():
        score_range = np.ptp(sum_contributions(contributions, candidates))
        contributions["bm25"] = contributions["bm25"] + sole_matches * score_range
    if candidates.exact.any():
        contributions["exact"] = candidates.exact * (np.ptp(sum_contributions(contributions, candidates)) + 1)
    order = np.argsort(-sum_contributions(contributions, candidates), kind="stable").tolist()
    # Every match of an expression is listed, so that the list agrees with `match_count`.
    near_duplicates = _find_repeats(candidates, order) if candidates.match_count is None else {}
    collapsed_positions = {position for positions in near_duplicates.values() for position in positions}
    listed_positions = [position for position in order if position not in collapsed_positions]
    return sort_ranking(
        Ranking(candidates, profile, raw_scores, contributions, listed_positions, near_duplicates)
    )


def sort_ranking(ranking: Ranking) -> Ranking:
    """Sort `ranking.order` by score, exact matches first, deferring each process's surplus cases."""
    candidates = ranking.candidates
    contributions = {
        name: contribution for name, contribution in ranking.contributions.items() if name != DIVERSITY
    }
    scores = sum_contributions(contributions, candidates)
    positions = np.array(ranking.order, np.int64)
    positions = positions[np.argsort(-scores[positions], kind="stable")]
    is_exact = candidates.exact[positions]
    others = positions[~is_exact]
    # No case is deferred behind the trailing candidates that share no term with the query.
    tail_start = int(np.flatnonzero(candidates.bm25[others] > 0).max(initial=-1)) + 1
    order, penalties = [], np.zeros(len(scores))
    for group in (positions[is_exact], others[:tail_start], others[tail_start:]):
        interleaved = interleave_processes(group.tolist(), candidates.process_keys)
        order += interleaved
        penalties += compute_penalties(interleaved, scores)
    if penalties.any():
        contributions[DIVERSITY] = penalties
    return replace(ranking, contributions=contributions, order=order)


def _find_sole_matches(candidates: Candidates) -> NDArray[np.bool_]:
    """Return a mask of the cases that share a term with a long query, if there are few of them.

    The limit is `MAX_SOLE_MATCHES`. Such a query consists of words that the collection lacks, so its vectors
    are noise and must not outweigh the only lexical evidence.
    """
    has_term = candidates.bm25 > 0
    return has_term & (candidates.terms.is_exhaustive and int(has_term.sum()) <= MAX_SOLE_MATCHES)


def sum_contributions(contributions: Mapping[str, Floats], candidates: Candidates) -> Floats:
    """Return the fused score of each candidate."""
    return sum(contributions.values(), np.zeros(len(candidates.ids)))


def _find_repeats(candidates: Candidates, order: list[int]) -> dict[int, list[int]]:
    """Return the positions that repeat a matter or a text, keyed by the position that represents them."""
    repeats = find_matter_repeats(order, candidates.process_keys, candidates.is_ruling, candidates.is_decided)
    collapsed = {position for positions in repeats.values() for position in positions}
    listed = [position for position in order if position not in collapsed]
    for position, duplicates in _find_near_duplicates(candidates, listed).items():
        repeats[position] = [
            *repeats.get(position, ()),
            *(other for duplicate in duplicates for other in (duplicate, *repeats.pop(duplicate, ()))),
        ]
    return repeats


def _find_near_duplicates(candidates: Candidates, order: list[int]) -> dict[int, list[int]]:
    """Return the near-duplicates within each process, keyed by their best-ranked position.

    A decision with many near-identical infractions then occupies one rank on the page.
    """
    positions_by_process: dict[str, list[int]] = defaultdict(list)
    for position in order:
        positions_by_process[candidates.process_keys[position]].append(position)
    near_duplicates: dict[int, list[int]] = {}
    for members in (members for members in positions_by_process.values() if len(members) > 1):
        spaces = [space[members] for space in candidates.vectors.values()]
        is_similar = np.all([rows @ rows.T >= NEAR_DUPLICATE_COSINE for rows in spaces], axis=0)
        is_unassigned = np.ones(len(members), bool)
        for member_index, position in enumerate(members):
            is_duplicate = is_similar[member_index] & is_unassigned & is_unassigned[member_index]
            is_unassigned &= ~is_duplicate
            if others := [members[other] for other in np.flatnonzero(is_duplicate) if other != member_index]:
                near_duplicates[position] = others
    return near_duplicates
