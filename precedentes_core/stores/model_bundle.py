"""Loading of the models that compute a generation's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from precedentes_core.encoding import Encoder, load_encoder
from precedentes_core.errors import Conflict
from precedentes_core.fitted import FittedModels, Floats
from precedentes_core.fitted.distilled_model import DISTILLED_SPACE, DistilledModel
from precedentes_core.stores.generations import Generation, resolve_encoder_model
from precedentes_core.stores.vector_codec import Spaces

_load_fitted_models = lru_cache(maxsize=8)(FittedModels.from_directory)
_load_distilled_model = lru_cache(maxsize=8)(DistilledModel.from_directory)


@dataclass(frozen=True, slots=True)
class ModelBundle:
    """The encoder, fitted models and distilled model of one generation.

    Each is loaded on first use and cached for the process, so a search by case id need not load the encoder.
    """

    generation: Generation

    def get_fitted_models(self) -> FittedModels:
        """Return the fitted models, which are empty if the generation was never fitted."""
        if not self.generation.fitted_on:
            return FittedModels.create_empty()
        return _load_fitted_models(self.generation.directory)

    def get_distilled_model(self) -> DistilledModel | None:
        """Return the distilled model, or None if the generation lacks its vector space."""
        if DISTILLED_SPACE not in self.generation.dimensions:
            return None
        return _load_distilled_model(self.generation.directory)

    def get_encoder(self) -> Encoder:
        """Return the generation's encoder, or raise `Conflict` if the settings specify another."""
        encoder = load_encoder(resolve_encoder_model(self.generation.collection, self.generation.adapted))
        if encoder.identity != self.generation.encoder_identity:
            raise Conflict(
                "encoder_mismatch",
                "Collection {collection!r} was indexed with the encoder {encoder}, and the settings now "
                "name another model or other prefixes. Set them back, or run `precedentes refit --collection "
                "{collection}` to encode it again.",
                collection=self.generation.collection,
                encoder=self.generation.encoder_name,
            )
        return encoder

    def compute_spaces(self, term_lists: Sequence[list[str]], embeddings: Floats) -> Spaces:
        """Return the texts' vectors in every vector space of the generation."""
        term_spaces = self.get_fitted_models().embed_terms(term_lists)
        return self.compute_encoder_spaces(term_lists, embeddings) | term_spaces

    def compute_encoder_spaces(self, term_lists: Sequence[list[str]], embeddings: Floats) -> Spaces:
        """Return the texts' vectors in those spaces that depend on their `embeddings`."""
        vectors = {"encoder": embeddings, **self.get_fitted_models().embed_encoder_vectors(embeddings)}
        if model := self.get_distilled_model():
            vectors[DISTILLED_SPACE] = model.embed_texts(term_lists, embeddings)
        return vectors
