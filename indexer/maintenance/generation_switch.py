"""Keeps a batch's records searchable when a refit replaces the generation that the batch started in."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from precedentes_core.encoding import Encoder
from precedentes_core.errors import Conflict, Unavailable
from precedentes_core.settings import get_settings
from precedentes_core.stores import cases
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.catalog import Collection
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.model_bundle import ModelBundle


def convert_records(
    records: Sequence[EncodedCase], source: Generation, encoder: Encoder
) -> list[EncodedCase]:
    """Return `records` of `source` with `encoder`'s vectors, encoding them again only if it differs."""
    if encoder.identity == source.encoder_identity:
        return list(records)
    embeddings = encoder.encode_documents(
        [record.case.encoder_text for record in records], get_settings().workers
    )
    return [replace(record, embedding=row) for record, row in zip(records, embeddings, strict=True)]


def write_to_later_generations(
    collection: Collection, source: Generation, records: Sequence[EncodedCase]
) -> None:
    """Write `records` to the generation that is being built, and to one that has replaced `source`.

    Call it before the source registry reports them as indexed. Their rows still name `source`, so the refit
    or the requeue task reconciles them in the later generation, with the stored vectors.
    """
    if not records:
        return
    if (current := collection.current).number > source.number:
        cases.write_cases(
            current, convert_records(records, source, ModelBundle(current).get_encoder()), refresh=True
        )
    if building := collection.building:
        # `Unavailable`: its models or index do not exist yet. `Conflict`: its encoder is not this worker's,
        # as after an abandoned refit. In both cases a refit that is still running copies the records later.
        with suppress(Unavailable, Conflict):
            cases.write_cases(
                building, convert_records(records, source, ModelBundle(building).get_encoder()), refresh=True
            )
