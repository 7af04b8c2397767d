"""The record of a generation, and the locations of its index, models and encoder."""

import shutil
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from precedentes_core.encoding.export_cache import get_export_directory
from precedentes_core.errors import Unavailable
from precedentes_core.settings import get_settings
from precedentes_core.stores.originals import get_collection_directory
from precedentes_core.stores.schemas import build_index_name

PASSAGE_INDEX_SUFFIX = ".passages"  # no collection's name has a period


class Generation(BaseModel):
    """The indexes of a collection's cases and passages, with the models that made their vectors."""

    model_config = ConfigDict(frozen=True)

    collection: str
    number: int
    uid: str  # distinguishes it from the same number in an earlier collection of this name
    encoder_name: str
    encoder_identity: str
    adapted: str | None = None  # the directory of `encoder_name` fine-tuned on this collection
    dimensions: dict[str, int]  # of each vector space, the encoder's first
    fitted_on: int = 0  # cases in the collection when the models were fitted
    with_word2vec: bool = False  # Word2Vec was asked for; a small collection may still lack the space

    @property
    def index(self) -> str:
        return build_index_name(self.collection, f"g{self.number}")

    @property
    def write_alias(self) -> str:
        return f"{self.index}-write"

    @property
    def passage_index(self) -> str:
        return self.index + PASSAGE_INDEX_SUFFIX

    @property
    def passage_write_alias(self) -> str:
        return f"{self.passage_index}-write"

    @property
    def indexes(self) -> tuple[str, str]:
        return self.index, self.passage_index

    @property
    def directory(self) -> Path:
        return get_collection_directory(self.collection) / "generations" / f"{self.number}-{self.uid}"

    @property
    def fitted_spaces(self) -> list[str]:
        return [space for space in self.dimensions if space != "encoder"]


def resolve_encoder_model(collection: str, adapted: str | None) -> str:
    """Return the path of the fine-tuned encoder `adapted`, or else the `encoder` setting."""
    return (
        str(get_collection_directory(collection) / "encoders" / adapted)
        if adapted
        else get_settings().encoder
    )


def delete_adapted_encoder(collection: str, adapted: str) -> None:
    """Delete the fine-tuned encoder `adapted` and this machine's export of it.

    It was trained on case text, so it must be deleted once no generation uses it.
    """
    if (directory := Path(resolve_encoder_model(collection, adapted))).is_dir():
        with suppress(Unavailable, OSError):  # an earlier attempt may have been interrupted
            shutil.rmtree(get_export_directory(str(directory)))
        shutil.rmtree(directory, ignore_errors=True)
