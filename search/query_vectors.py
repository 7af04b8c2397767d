"""The vectors of a text query, which run the encoder only when one of its spaces is read."""

import threading
from collections.abc import Iterator, Mapping

from precedentes_core.fitted import Floats
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.vector_codec import Spaces


class QueryVectors(Mapping[str, Floats]):
    """A thread-safe, lazy mapping from each vector space to the query's row in it.

    The retrievers of long rulings need only the term spaces, so they can run while another thread encodes.
    """

    def __init__(self, models: ModelBundle, terms: list[str], encoder_text: str) -> None:
        self._models, self._terms, self._encoder_text = models, terms, encoder_text
        self._encoder = models.get_encoder()
        self._term_spaces = models.get_fitted_models().embed_terms([terms])
        self._encoder_spaces: Spaces = {}
        self._lock = threading.Lock()

    def __getitem__(self, space: str) -> Floats:
        if space in self._term_spaces:
            return self._term_spaces[space]
        with self._lock:
            if not self._encoder_spaces:
                embeddings = self._encoder.encode_queries([self._encoder_text])
                self._encoder_spaces = self._models.compute_encoder_spaces([self._terms], embeddings)
        return self._encoder_spaces[space]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models.generation.dimensions)

    def __len__(self) -> int:
        return len(self._models.generation.dimensions)
