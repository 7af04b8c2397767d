"""One collection's saved objects, built from the files in `mappings/dashboards`."""

import json
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from precedentes.dashboards import patterns
from precedentes.dashboards.freshness import REPLACED_QUERY
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.schemas import build_index_name

# A later version than these is refused by the import.
MIGRATION_VERSIONS = {
    "index-pattern": "7.6.0",
    "search": "7.9.3",
    "visualization": "7.10.0",
    "dashboard": "7.9.3",
}
GRID_WIDTH = 48

_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_TOP_TERMS_PARAMS = {"orderBy": "1", "order": "desc", "size": 100, "missingBucketLabel": "Não informado"}
_TABLE_PARAMS = {
    "perPage": 10,
    "totalFunc": "sum",
    "percentageCol": "",
    "showPartialRows": False,
    "showMetricsAtAllLevels": False,
    "showTotal": False,
}


@cache
def load_object_specs() -> Json:
    """Return the contents of the files in `mappings/dashboards`, with their top-level tables merged."""
    specs: Json = {}
    for name in ("objects.toml", "tables.toml"):
        for kind, entries in tomllib.loads(
            (files("mappings") / "dashboards" / name).read_text("utf-8")
        ).items():
            specs[kind] = specs.get(kind, {}) | entries
    return specs


def build_saved_objects(collection: str, page_url: str) -> list[Json]:
    """Return the saved objects of `collection`.

    Their ids are fixed, so importing again replaces them.
    """
    builder = _SavedObjectBuilder(collection, page_url.rstrip("/"))
    kinds = {
        "patterns": builder.build_index_pattern,
        "searches": builder.build_search,
        "charts": builder.build_chart,
        "notes": builder.build_note,
        "dashboards": builder.build_dashboard,
    }
    return [
        build_object(name, spec)
        for kind, build_object in kinds.items()
        for name, spec in load_object_specs()[kind].items()
    ]


def to_ndjson(objects: Iterable[Json]) -> bytes:
    return "".join(f"{json.dumps(saved_object)}\n" for saved_object in objects).encode()


@dataclass(frozen=True, slots=True)
class _SavedObjectBuilder:
    collection: str
    page_url: str

    def build_index_pattern(self, name: str, spec: Json) -> Json:
        """Build an index pattern without a time field.

        A time field would make Discover sort by date and show only the last 15 minutes.
        """
        fields = patterns.build_fields(name, spec["hidden"])
        formats = spec.get("formats", {}) | patterns.build_field_formats(
            spec.get("links", {}), load_object_specs()["statuses"], self.page_url, self.collection
        )
        attributes = {
            "title": build_index_name(self.collection, name),
            "fields": json.dumps(fields),
            "fieldFormatMap": json.dumps(
                {f["name"]: formats[f["name"]] for f in fields if f["name"] in formats}
            ),
            "sourceFilters": json.dumps([{"value": hidden} for hidden in spec["hidden"]]),
        }
        return self._build_object("index-pattern", name, attributes, [])

    def build_search(self, name: str, spec: Json) -> Json:
        attributes = {"hits": 0, "columns": spec["columns"], "sort": spec.get("sort", [])}
        return self._build_pattern_object("search", name, spec, attributes)

    def build_chart(self, name: str, spec: Json) -> Json:
        kind, count_label = spec.get("type", "table"), spec.get("count_label", "Quantidade")
        count_metric = {"type": "count", "label": count_label, "params": {}}
        metrics = [count_metric, *(load_object_specs()["metrics"][key] for key in spec.get("metrics", ()))]
        buckets = [_complete_bucket(spec[key]) for key in ("bucket", "inner_bucket") if key in spec]
        parts = [(metric, "metric") for metric in metrics]
        parts += [(bucket, "bucket" if kind == "table" else "segment") for bucket in buckets]
        aggs = [_build_aggregation(number, *part) for number, part in enumerate(parts, 1)]
        params = (
            _TABLE_PARAMS if kind == "table" else _build_histogram_params(count_label, buckets[0]["label"])
        )
        state = self._build_visualization_state(spec, kind, aggs, params)
        return self._build_pattern_object("visualization", name, spec, state)

    def build_note(self, name: str, spec: Json) -> Json:
        markdown = spec["markdown"].format(page=f"{self.page_url}/?collection={self.collection}")
        params = {"markdown": markdown, "fontSize": 12, "openLinksInNewTab": True}
        attributes = self._build_common_attributes(spec) | self._build_visualization_state(
            spec, "markdown", [], params
        )
        return self._build_object("visualization", name, attributes, [])

    def build_dashboard(self, name: str, spec: Json) -> Json:
        panels, top = [], 0
        for height, row in spec["rows"]:
            width = GRID_WIDTH // len(row)
            panels += [
                (object_name, {"x": column * width, "y": top, "w": width, "h": height})
                for column, object_name in enumerate(row)
            ]
            top += height
        attributes = self._build_common_attributes(spec) | {
            "hits": 0,
            "panelsJSON": json.dumps([_build_panel(number, grid) for number, (_, grid) in enumerate(panels)]),
            "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
            "timeRestore": False,
        }
        references = [
            self._build_reference(
                f"panel_{number}",
                "search" if object_name in load_object_specs()["searches"] else "visualization",
                object_name,
            )
            for number, (object_name, _) in enumerate(panels)
        ]
        return self._build_object("dashboard", name, attributes, references)

    def _build_pattern_object(self, kind: str, name: str, spec: Json, attributes: Json) -> Json:
        """Build a saved object that queries the index pattern named in `spec`."""
        filters = [_build_filter(**load_object_specs()["filters"][spec["only"]])] if "only" in spec else []
        if load_object_specs()["patterns"][spec["pattern"]].get("without_replaced"):
            filters.append(_build_filter("Sem minutas nem cópias", {"bool": {"must_not": REPLACED_QUERY}}))
        titled = self._build_common_attributes(spec, filter=filters, indexRefName=_INDEX_REFERENCE)
        reference = self._build_reference(_INDEX_REFERENCE, "index-pattern", spec["pattern"])
        return self._build_object(kind, name, titled | attributes, [reference])

    def _build_common_attributes(self, spec: Json, **source: object) -> Json:
        """Build the title, description and search source attributes.

        The query language defaults to Lucene, which ranks, whereas Dashboards' default language only filters.
        """
        language = load_object_specs()["patterns"].get(spec.get("pattern"), {}).get("language", "lucene")
        search_source = {"query": {"query": "", "language": language}, "filter": [], **source}
        return {
            "title": self._format_title(spec),
            "description": spec.get("description", ""),
            "version": 1,
            "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(search_source)},
        }

    def _build_visualization_state(self, spec: Json, kind: str, aggs: list[Json], params: Json) -> Json:
        state = {"title": self._format_title(spec), "type": kind, "aggs": aggs, "params": params}
        return {"visState": json.dumps(state), "uiStateJSON": "{}"}

    def _format_title(self, spec: Json) -> str:
        return f"{spec['title']} ({self.collection})"

    def _build_object(self, kind: str, name: str, attributes: Json, references: list[Json]) -> Json:
        return {
            "type": kind,
            "id": self._build_object_id(kind, name),
            "attributes": attributes,
            "references": references,
            "migrationVersion": {kind: MIGRATION_VERSIONS[kind]},
        }

    def _build_reference(self, role: str, kind: str, name: str) -> Json:
        return {"name": role, "type": kind, "id": self._build_object_id(kind, name)}

    def _build_object_id(self, kind: str, name: str) -> str:
        return build_index_name(self.collection, kind, name)


def _build_histogram_params(count_label: str, bucket_label: str) -> Json:
    """Return the parameters that differ from Dashboards' defaults, whose axis titles are in English."""
    return {
        "addLegend": False,
        "categoryAxes": [{"labels": {"rotate": 0}, "title": {"text": bucket_label}}],
        "valueAxes": [{"title": {"text": count_label}}],
        "seriesParams": [{"data": {"id": "1", "label": count_label}}],
    }


def _complete_bucket(spec: Json) -> Json:
    """Return the bucket `spec`, which is the most frequent terms unless it has a type."""
    return spec if "type" in spec else spec | {"type": "terms", "params": _TOP_TERMS_PARAMS | spec["params"]}


def _build_aggregation(number: int, spec: Json, schema: str) -> Json:
    params = spec["params"] | {"customLabel": spec["label"]}
    return {"id": str(number), "enabled": True, "type": spec["type"], "schema": schema, "params": params}


def _build_filter(label: str, query: Json) -> Json:
    meta = {"alias": label, "type": "custom", "key": "query", "disabled": False, "negate": False}
    # Without its index pattern, a filter is displayed with a warning.
    meta |= {"value": json.dumps(query), "indexRefName": _INDEX_REFERENCE}
    return {"meta": meta, "query": query, "$state": {"store": "appState"}}


def _build_panel(number: int, grid: Json) -> Json:
    index = str(number + 1)
    return {
        "version": "2.15.0",
        "panelIndex": index,
        "gridData": grid | {"i": index},
        "embeddableConfig": {},
        "panelRefName": f"panel_{number}",
    }
