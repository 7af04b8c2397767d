"""Tests of the sample's divergences and group names, against each case's known conduct."""

import pytest
from sklearn.metrics import adjusted_mutual_info_score

from precedentes import sample as sample_source
from precedentes_core.groups import store
from precedentes_core.groups.vectors import to_id_array
from precedentes_core.stores import cases, catalog
from search.analytics.groups.divergence import Inquiry, find_divergences


@pytest.fixture(scope="module")
def indexed_cases(sample):
    """The cases of the generated documents, by id. The full-length rulings have no notice or conduct."""
    files = {document.file for document in sample_source.generate_sample_documents()}
    generation = catalog.load_collection(sample.collection).current
    return {
        record.case.id: record.case
        for record in cases.iter_cases(generation, sample.build_search_filter())
        if record.case.document_id in files
    }


def test_both_cases_of_each_divergent_pair_are_about_one_conduct(sample, indexed_cases):
    infractions = {
        document.file: document.infractions for document in sample_source.generate_sample_documents()
    }
    conducts = [
        {infractions[line.document_id][indexed_cases[line.id].ordinal].conduct for line in pair.cases}
        for pair in find_divergences(sample, Inquiry(top=500)).pairs
        if all(line.id in indexed_cases for line in pair.cases)
    ]
    assert len(conducts) >= 30
    assert not [pair for pair in conducts if len(pair) > 1]


def test_no_group_is_named_for_a_document_form_or_a_writing_style(sample):
    names = store.load_grouping(sample.collection).outline.names
    parts = {part.lower() for name in names for part in name.split(" · ")}
    assert not parts & {"decisão", "recorrente", "reclamação", "processo", "mandou", "nunca", "dizem"}
    assert sum(name.startswith("Grupo ") for name in names) <= 5


def test_a_ruling_is_grouped_with_an_infraction_that_it_decides(indexed_cases):
    infraction_groups = {(case.family, case.group) for case in indexed_cases.values() if not case.sanctions}
    ruling_groups = {(case.family, case.group) for case in indexed_cases.values() if case.sanctions}
    assert ruling_groups and ruling_groups <= infraction_groups


def test_groups_agree_with_the_conducts(sample, indexed_cases):
    infractions = {
        document.file: document.infractions for document in sample_source.generate_sample_documents()
    }
    labelled = [case for case in indexed_cases.values() if case.ordinal < len(infractions[case.document_id])]
    conducts = [infractions[case.document_id][case.ordinal].conduct for case in labelled]
    grouping = store.load_grouping(sample.collection)
    rows = grouping.find_rows(to_id_array([case.id for case in labelled]))
    assert adjusted_mutual_info_score(conducts, grouping.groups[rows]) > 0.78
