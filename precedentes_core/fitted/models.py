"""Applies, saves and loads the models fitted on a collection."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from precedentes_core.errors import Unavailable
from precedentes_core.fitted.arrays import Floats
from precedentes_core.fitted.spaces import TermSpace, Whitening
from precedentes_core.fitted.vocabulary import Vocabulary, extract_features

FORMAT = 1
_MANIFEST = "models.json"

PASSAGE_SPACE = "lsa"
WEAK_MATCH_THRESHOLD = 0.3  # in calibrated similarity


class CosineScale(NamedTuple):
    """The encoder's cosines between off-topic texts and cases. Defaults suit the default encoder."""

    unrelated: float = 0.5  # the typical cosine
    weak: float = 0.63  # approximately the maximum cosine


@dataclass(frozen=True)
class FittedModels:
    """The vocabularies, vector spaces and cosine calibration fitted on one collection."""

    terms: Vocabulary
    norms: Vocabulary
    topicalities: Floats  # how strongly each of `terms` indicates a case's subject, apart from its IDF
    whitening: Whitening | None = None
    term_spaces: Mapping[str, TermSpace] = field(default_factory=dict)
    scale: CosineScale = field(default_factory=CosineScale)

    @classmethod
    def create_empty(cls) -> Self:
        """Return the models of a collection that was never fitted."""
        empty_vocabulary = Vocabulary((), np.ones(1))
        return cls(empty_vocabulary, empty_vocabulary, np.ones(1))

    @property
    def dimensions(self) -> dict[str, int]:
        whitened = {"whitened": self.whitening.projection.shape[1]} if self.whitening else {}
        return whitened | {name: space.vectors.shape[1] for name, space in self.term_spaces.items()}

    def embed_encoder_vectors(self, encoder_vectors: Floats) -> dict[str, Floats]:
        """Return the unit vectors in each space that is derived from the encoder's."""
        return {"whitened": self.whitening.embed_vectors(encoder_vectors)} if self.whitening else {}

    def embed_terms(self, term_lists: Sequence[Sequence[str]]) -> dict[str, Floats]:
        """Return each term space's unit vectors, with a zero row for a text that has no known feature."""
        texts = (
            [extract_features(self.terms.get_rows(terms)) for terms in term_lists] if self.term_spaces else []
        )
        return {name: space.embed_features(texts) for name, space in self.term_spaces.items()}

    def embed_passages(self, term_lists: Sequence[Sequence[str]]) -> Floats:
        """Return the unit vectors of passages in `PASSAGE_SPACE`, which must have been fitted."""
        texts = [extract_features(self.terms.get_rows(terms)) for terms in term_lists]
        return self.term_spaces[PASSAGE_SPACE].embed_features(texts)

    def calibrate_similarity(self, encoder_cosines: Floats) -> Floats:
        """Map `encoder_cosines` to calibrated similarities from 0 to 1.

        Unlike fused scores, these are comparable between queries.
        """
        return np.asarray(np.interp(encoder_cosines, [*self.scale, 1], [0, WEAK_MATCH_THRESHOLD, 1]))

    def save_to_directory(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        arrays = {"terms": self.terms.idfs, "norms": self.norms.idfs, "topicalities": self.topicalities}
        for space, model in {"whitened": self.whitening, **self.term_spaces}.items():
            arrays |= {f"{space}-{name}": array for name, array in vars(model).items()} if model else {}
        for name, array in arrays.items():
            np.save(directory / f"{name}.npy", array, allow_pickle=False)
        manifest = {
            "format": FORMAT,
            "spaces": list(self.dimensions),
            "scale": self.scale,
            "terms": self.terms.keys,
            "norms": self.norms.keys,
        }
        (directory / _MANIFEST).write_text(json.dumps(manifest), "utf-8")

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        try:
            manifest = json.loads((directory / _MANIFEST).read_bytes())
            if manifest["format"] != FORMAT:
                raise Unavailable(
                    "fitted_models_format_unsupported",
                    "The fitted models in {path} have an unsupported format version. Run `refit`.",
                    path=directory,
                )
            return cls._from_manifest(directory, manifest)
        except (OSError, EOFError, ValueError, KeyError) as error:
            raise Unavailable(
                "fitted_models_damaged",
                "The fitted models in {path} are missing or damaged. Check that every machine shares "
                "PRECEDENTES_STORAGE, or run `refit`.",
                path=directory,
            ) from error

    @classmethod
    def _from_manifest(cls, directory: Path, manifest: Mapping[str, Any]) -> Self:
        def load_array(name: str) -> NDArray[Any]:
            """Memory-map the array `name`, so that the processes of one machine share one copy."""
            return np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r", allow_pickle=False))

        spaces = manifest["spaces"]
        return cls(
            Vocabulary(manifest["terms"], load_array("terms")),
            Vocabulary(manifest["norms"], load_array("norms")),
            load_array("topicalities"),
            Whitening(load_array("whitened-mean"), load_array("whitened-projection"))
            if "whitened" in spaces
            else None,
            {
                s: TermSpace(load_array(f"{s}-codes"), load_array(f"{s}-vectors"))
                for s in spaces
                if s != "whitened"
            },
            CosineScale(*manifest["scale"]),
        )
