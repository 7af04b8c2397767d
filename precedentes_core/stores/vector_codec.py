"""Encodes and decodes the vectors of a case for storage in the index.

Every space is stored as bytes in one doc value, `features`, so that a search gets its candidates' vectors
without loading `_source`. The encoder's vector is also stored in half precision, for the next refit.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pybase64
from numpy.typing import NDArray

from precedentes_core.fitted import Floats, normalize_rows

Spaces = dict[str, Floats]  # unit rows, or a zero row for a text with no known feature


def quantize_rows(rows: Floats) -> NDArray[np.int8]:
    """Scale each of `rows` to int8, preserving its direction and therefore its cosines."""
    max_magnitudes = np.abs(rows).max(axis=-1, keepdims=True).clip(1e-12)
    scaled: NDArray[np.int8] = np.rint(rows * (127 / max_magnitudes)).astype(np.int8)
    return scaled


def pack_features(spaces: Spaces, dimensions: Mapping[str, int]) -> list[str]:
    """Return, for each case, its int8 vectors in all `spaces` as one base64 string."""
    return [
        pybase64.b64encode_as_string(row) for row in np.hstack([quantize_rows(spaces[s]) for s in dimensions])
    ]


def decode_binary_value(value: str) -> bytes:
    """Return the bytes of a binary doc value, which OpenSearch sends in base64 without padding."""
    return pybase64.b64decode(value + "=" * (-len(value) % 4), validate=True)


def unpack_features(features: Sequence[str], dimensions: Mapping[str, int]) -> Spaces:
    return unpack_feature_bytes(b"".join(map(decode_binary_value, features)), dimensions)


def unpack_feature_bytes(packed: bytes, dimensions: Mapping[str, int]) -> Spaces:
    """Return the unit vectors of the cases whose decoded `features` are concatenated in `packed`."""
    widths = list(dimensions.values())
    rows = np.frombuffer(packed, np.int8).reshape(-1, sum(widths))
    blocks = np.split(rows, np.cumsum(widths)[:-1], axis=1)
    return {
        space: normalize_rows(block.astype(np.float32))
        for space, block in zip(dimensions, blocks, strict=True)
    }


def pack_embedding(vector: Floats) -> str:
    """Return `vector` in half precision as a base64 string."""
    return pybase64.b64encode_as_string(vector.astype("<f2").tobytes())


def unpack_embedding(packed: str) -> Floats:
    return np.frombuffer(pybase64.b64decode(packed), "<f2").astype(np.float32)
