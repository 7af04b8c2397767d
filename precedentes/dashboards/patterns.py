"""An index pattern's fields and formats, derived from the index's mapping."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from precedentes.web.translations import load_translations
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.schemas import load_index_definition

_FIELD_TYPES = {
    "keyword": "string",
    "text": "string",
    "date": "date",
    "boolean": "boolean",
    **dict.fromkeys(("integer", "long", "float", "double"), "number"),
}


def build_fields(schema: str, hidden: Sequence[str]) -> list[Json]:
    """Return the index pattern's fields for `schema`, except those that match `hidden`."""
    mapped_fields = [
        _build_field(
            name,
            _FIELD_TYPES[field_mapping["type"]],
            field_mapping["type"],
            searchable=field_mapping.get("index", True),
        )
        for name, field_mapping in _flatten_properties(
            load_index_definition(schema)["mappings"]["properties"]
        )
        if field_mapping.get("type") in _FIELD_TYPES
        and not any(fnmatchcase(name, pattern) for pattern in hidden)
    ]
    meta_fields = [
        _build_field("_id", "string", "_id", searchable=True),
        _build_field("_index", "string", "_index", searchable=True),
        _build_field("_source", "_source", "_source", searchable=False),
        _build_field("_score", "number", None, searchable=False),
    ]
    return [*meta_fields, *mapped_fields]


def _flatten_properties(properties: Json, parent: str = "") -> Iterator[tuple[str, Json]]:
    for name, field_mapping in properties.items():
        yield parent + name, field_mapping
        yield from _flatten_properties(field_mapping.get("fields", {}), f"{parent}{name}.")


def _build_field(name: str, kind: str, mapping_type: str | None, *, searchable: bool) -> Json:
    has_doc_values = mapping_type in _FIELD_TYPES and mapping_type != "text"
    parent = name.rpartition(".")[0]
    return {
        "name": name,
        "type": kind,
        "esTypes": [mapping_type] if mapping_type else [],
        "count": 0,
        "scripted": False,
        "searchable": searchable,
        "aggregatable": has_doc_values,
        "readFromDocValues": has_doc_values,
        **({"subType": {"multi": {"parent": parent}}} if parent else {}),
    }


def build_field_formats(links: Json, statuses: dict[str, str], page_url: str, collection: str) -> Json:
    """Return display formats by field name, for any index pattern that has the field."""
    link_formats = {
        name: {
            "id": "url",
            "params": {
                "urlTemplate": page_url + link["path"].replace("{collection}", collection),
                "labelTemplate": link["label"],
            },
        }
        for name, link in links.items()
    }
    return link_formats | {
        "amount": {"id": "number", "params": {"pattern": "0,0.00"}},
        "outcome": _build_lookup_format(_get_translated_labels("outcome.")),
        "penalty_kind": _build_lookup_format(_get_translated_labels("penalty.")),
        "status": _build_lookup_format(statuses),
    }


def _get_translated_labels(prefix: str) -> dict[str, str]:
    """Return the page's Portuguese labels whose keys start with `prefix`, without that prefix."""
    translations = load_translations("pt-BR", "common")
    return {key.removeprefix(prefix): name for key, name in translations.items() if key.startswith(prefix)}


def _build_lookup_format(names: dict[str, str]) -> Json:
    lookup_items = [{"key": key, "value": name} for key, name in names.items()]
    return {"id": "static_lookup", "params": {"lookupEntries": lookup_items}}
