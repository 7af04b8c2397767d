"""The encode step of the indexing pipeline: from cases to records with embeddings and groups."""

from indexer import queue
from indexer.maintenance.generation_switch import convert_records
from indexer.pipeline.batch import Batch, ParsedSource
from precedentes_core.groups.assignment import assign_groups
from precedentes_core.legal.tokens import extract_terms
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases, catalog
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.catalog import Collection
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle

MAX_ENCODER_THREADS = 2  # for a batch that no other waits behind, since another worker is then about to idle


def encode_batch(collection: Collection, parsed_sources: list[ParsedSource]) -> Batch:
    """Encode the cases of `parsed_sources` for the generation that is current when encoding ends."""
    encoding_generation = collection.current
    records = _encode_cases(encoding_generation, parsed_sources)
    collection = catalog.load_collection(collection.key)  # encoding can outlast a refit and its old index
    if records:
        records = convert_records(records, encoding_generation, ModelBundle(collection.current).get_encoder())
        records = assign_groups(collection.current, records)
    return Batch(collection, [source.row for source in parsed_sources], parsed_sources, records)


def _encode_cases(generation: Generation, parsed_sources: list[ParsedSource]) -> list[EncodedCase]:
    """Encode the cases of `parsed_sources`, reusing the embeddings of text from earlier revisions."""
    revised = [
        parsed_source.row.key for parsed_source in parsed_sources if parsed_source.row.indexed_revision
    ]
    previous_records = cases.iter_cases(generation, cases.build_sources_query(revised)) if revised else ()
    if not (case_texts := [(case, case.encoder_text) for source in parsed_sources for case in source.cases]):
        return []
    embeddings_by_text = {record.case.encoder_text: record.embedding for record in previous_records}
    new_texts = list(dict.fromkeys(text for _, text in case_texts if text not in embeddings_by_text))
    thread_count = 1 if queue.has_backlog() else min(get_settings().workers, MAX_ENCODER_THREADS)
    embeddings = ModelBundle(generation).get_encoder().encode_documents(new_texts, thread_count)
    embeddings_by_text |= dict(zip(new_texts, embeddings, strict=True))
    return [
        EncodedCase(case, extract_terms(case.normalized_text), embeddings_by_text[text])
        for case, text in case_texts
    ]
