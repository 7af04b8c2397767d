"""Construction of a grouping and its map.

The slow steps process only the landmarks, so time is linear in the number of cases.
"""

import numpy as np

from precedentes_core.domain.cases import Case
from precedentes_core.domain.scope import Scope
from precedentes_core.fitted.arrays import Floats, Integers
from precedentes_core.groups.naming import build_group_names
from precedentes_core.groups.store import Grouping, GroupingOutline
from precedentes_core.groups.vectors import (
    Ids,
    extract_ids,
    read_points,
    scan_doc_values,
    to_id_array,
    to_id_strings,
)
from precedentes_core.messages import Message
from precedentes_core.progress import Progress
from precedentes_core.stores import cases
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.repository import get_utc_now
from search.analytics.groups import clustering, projection
from search.analytics.groups.keyphrases import extract_keyphrases
from search.analytics.groups.request import Recipe, require_enough_cases
from search.analytics.groups.ruling_charges import read_charge_vectors
from search.analytics.groups.rulings import find_ruling_anchors
from search.analytics.groups.subject_text import truncate_case

MAX_LABELING_CASES = 6000  # in total, for naming the groups
MAX_LABELING_CASES_PER_GROUP = 30


def build_grouping(generation: Generation, query: Json, recipe: Recipe, progress: Progress) -> Grouping:
    """Cluster the cases that match `query`, project them onto the map and name the groups."""
    progress(Message("stage_reading_cases", "Reading the cases"), 0)
    points = read_points(generation, query)
    anchors, is_subject = find_ruling_anchors(generation, query, points)
    vectors, ruling_indexes = read_charge_vectors(generation, query, points)
    rows = np.flatnonzero(is_subject)[clustering.choose_landmarks(vectors[is_subject])]
    require_enough_cases(len(rows), recipe.k)

    progress(Message("stage_finding_groups", "Finding groups"), 0.1)
    clusters = clustering.cluster_vectors(vectors[rows], recipe.method, recipe.k, ruling_indexes[rows])
    cosines = vectors @ clustering.compute_centroids(vectors[rows], clusters.groups).T
    groups = cosines.argmax(axis=1)
    groups[rows] = clusters.groups
    groups = groups[anchors]
    typicality = cosines[np.arange(len(groups)), groups]

    progress(Message("stage_drawing_map", "Drawing the map"), 0.3)
    landmark_positions = projection.project_landmarks(vectors[rows])
    positions = projection.interpolate_positions(vectors, vectors[rows], landmark_positions)[anchors]
    positions[rows] = landmark_positions

    progress(Message("stage_naming_groups", "Naming the groups"), 0.9)
    subjects = points.ids[is_subject], groups[is_subject], typicality[is_subject]
    group_keyphrases = tuple(extract_keyphrases(_sample_typical_public_cases(generation, *subjects)))
    outline = GroupingOutline(
        created_at=get_utc_now(),
        method=recipe.method,
        criterion=clusters.criterion,
        curve=tuple(clusters.curve.items()),
        cohesion=clustering.compute_cohesion(vectors, groups),
        fitted=bool(generation.fitted_spaces),
        traits=group_keyphrases,
        names=build_group_names(group_keyphrases),
    )
    is_landmark = np.isin(np.arange(len(groups)), rows)
    return Grouping(outline, points.ids, groups.astype(np.int16), typicality, positions, is_landmark)


def _sample_typical_public_cases(
    generation: Generation, ids: Ids, groups: Integers, typicality: Floats
) -> list[list[Case]]:
    """Return a sample of typical public cases for each group.

    It has at most one case per process, because the cases of a process share names of people and locations.
    """
    public_scope = Scope(generation.collection)
    public_id_pages = [
        extract_ids(page) for page in scan_doc_values(generation, public_scope.build_search_filter())
    ]
    rows = np.flatnonzero(np.isin(ids, np.concatenate([to_id_array([]), *public_id_pages])))
    rows = rows[np.argsort(-typicality[rows], kind="stable")]
    group_count = int(groups.max()) + 1
    cases_per_group = min(MAX_LABELING_CASES_PER_GROUP, MAX_LABELING_CASES // group_count)
    samples = []
    for group in range(group_count):
        members = ids[rows[groups[rows] == group]]
        # Sample across the more typical half: the most typical cases of a large group are copies of one
        # template.
        sampled_ids = members[:: max(1, len(members) // (2 * cases_per_group))][:cases_per_group]
        by_process: dict[str, Case] = {}
        for case in cases.fetch_cases(public_scope, generation, to_id_strings(sampled_ids)).values():
            by_process.setdefault(case.family, truncate_case(case))
        samples.append(list(by_process.values()))
    return samples
