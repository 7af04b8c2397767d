"""Long cases in a form that is quick to read.

The `_source` of ten rulings is over a megabyte of JSON. So a long case is also stored, compressed, in the doc
value `packed_case`: its fields as JSON, then its distinct terms and its text, which need no parsing.
"""

from collections.abc import Mapping, Sequence
from compression import zstd
from dataclasses import dataclass

import orjson
import pybase64

from precedentes_core.domain.cases import Case
from precedentes_core.stores.doc_value_cache import DocValueCache, RecordVersion
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.vector_codec import decode_binary_value

MIN_PACKED_CHARACTERS = 1000
MAX_CACHED_CHARACTERS = 30_000_000  # about 500 rulings, or 120 MB
_SEPARATOR = b"\0"  # occurs neither in JSON nor in a term


@dataclass(frozen=True, slots=True)
class CaseWithTerms:
    case: Case
    terms: str  # separated by spaces


def pack_case(record_fields: Json, terms: Sequence[str]) -> str:
    """Return the `packed_case` of the record with `record_fields` and `terms`."""
    fields = {name: record_fields[name] for name in Case.model_fields} | {"text": ""}
    parts = orjson.dumps(fields), " ".join(dict.fromkeys(terms)).encode(), record_fields["text"].encode()
    return pybase64.b64encode_as_string(zstd.compress(_SEPARATOR.join(parts)))


def load_packed_cases(
    generation: Generation, versions: Mapping[str, RecordVersion]
) -> dict[str, CaseWithTerms]:
    """Return, by id, those of the cases with `versions` that are packed. No access is checked."""
    return {case_id: record for case_id, record in _cache.load_values(generation, versions).items() if record}


def _unpack_case(doc_values: Json) -> CaseWithTerms | None:
    if "packed_case" not in doc_values:
        return None
    packed = decode_binary_value(doc_values["packed_case"][0])
    fields, terms, text = zstd.decompress(packed).split(_SEPARATOR, 2)
    return CaseWithTerms(
        Case.model_validate_json(fields).copy_with_changes(text=text.decode()), terms.decode()
    )


def _count_cached_characters(record: CaseWithTerms | None) -> int:
    return MIN_PACKED_CHARACTERS + (len(record.case.text) if record else 0)


_cache = DocValueCache(["packed_case"], _unpack_case, MAX_CACHED_CHARACTERS, _count_cached_characters)
