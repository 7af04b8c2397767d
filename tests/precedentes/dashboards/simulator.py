"""A simulator that sends OpenSearch the queries that Dashboards would send for a saved object."""

import json

from precedentes.dashboards.objects import build_saved_objects, load_object_specs
from precedentes_core.stores import opensearch

PUBLIC_URL = "https://precedentes.example.org"
# For a browser in Brazil.
DEFAULT_SETTINGS = {"dateFormat:tz": "America/Sao_Paulo", "doc_table:highlight": True}
ADVANCED_SETTINGS = DEFAULT_SETTINGS | load_object_specs()["settings"]


def parse_search_source(saved_object):
    return json.loads(saved_object["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])


class DashboardsSimulator:
    def __init__(self, collection):
        self.objects = {
            saved_object["id"]: saved_object
            for saved_object in build_saved_objects(collection, f"{PUBLIC_URL}/")
        }

    def get_objects_of_type(self, *kinds):
        return [saved_object for saved_object in self.objects.values() if saved_object["type"] in kinds]

    def get_object(self, name):
        (saved_object,) = (
            saved_object for saved_object in self.objects.values() if saved_object["id"].endswith(f"-{name}")
        )
        return saved_object

    def get_index_pattern(self, saved_object):
        (reference,) = saved_object["references"]
        assert reference["name"] == parse_search_source(saved_object)["indexRefName"]
        return self.objects[reference["id"]]["attributes"]

    def run_query(self, saved_object, query_text=""):
        pattern, source = self.get_index_pattern(saved_object), parse_search_source(saved_object)
        time_zone = ADVANCED_SETTINGS["dateFormat:tz"]
        user_query = {"query_string": {"query": query_text, "analyze_wildcard": True, "time_zone": time_zone}}
        if is_kuery := source["query"]["language"] == "kuery":  # it filters, and does not score
            user_query = {"multi_match": {"query": query_text, "type": "best_fields", "lenient": True}}
        user_queries = [user_query] if query_text else []
        body = {
            "query": {
                "bool": {
                    "must": [] if is_kuery else user_queries,
                    "filter": [*(user_queries if is_kuery else ()), *(f["query"] for f in source["filter"])],
                }
            },
            "_source": {"excludes": [hidden["value"] for hidden in json.loads(pattern["sourceFilters"])]},
            "sort": [{field: order} for field, order in saved_object["attributes"].get("sort", ())]
            or ["_score"],
            "size": 500,
            "docvalue_fields": [
                {"field": field["name"], "format": "date_time"}
                for field in json.loads(pattern["fields"])
                if field["type"] == "date"
            ],
        }
        if saved_object["type"] == "search" and ADVANCED_SETTINGS["doc_table:highlight"]:
            body["highlight"] = {"fields": {"*": {}}, "fragment_size": 2**31 - 1}
        if saved_object["type"] == "visualization":
            body["aggs"] = _build_aggregations(json.loads(saved_object["attributes"]["visState"])["aggs"])
        opensearch.refresh_index(pattern["title"])
        return opensearch.search_index(pattern["title"], body)

    def fetch_rows(self, name, query_text=""):
        return [
            hit["_source"]
            for hit in self.run_query(self.get_object(f"search-{name}"), query_text)["hits"]["hits"]
        ]

    def fetch_buckets(self, name):
        (chart,) = self.run_query(self.get_object(f"visualization-{name}"))["aggregations"].values()
        buckets = chart["buckets"]
        if isinstance(buckets, dict):  # of a `filters` aggregation
            buckets = [bucket | {"key": label} for label, bucket in buckets.items()]
        return {
            bucket.get("key_as_string", bucket["key"]): bucket for bucket in buckets if bucket["doc_count"]
        }

    def fetch_counts(self, name):
        return {key: bucket["doc_count"] for key, bucket in self.fetch_buckets(name).items()}

    def assert_objects_match_indexes(self, *pattern_names):
        """Assert that the patterns have their indexes' fields, and that each object on them has hits."""
        for pattern in (self.get_object(f"index-pattern-{name}") for name in pattern_names):
            attributes = pattern["attributes"]
            capabilities = opensearch.get_client().field_caps(index=attributes["title"], fields="*")["fields"]
            for field in json.loads(attributes["fields"]):
                if not field["name"].startswith("_"):
                    capability = capabilities[field["name"]][field["esTypes"][0]]
                    assert all(capability[flag] == field[flag] for flag in ("searchable", "aggregatable")), (
                        field
                    )
            for saved_object in self.get_objects_of_type("search", "visualization"):
                if pattern["id"] in (reference["id"] for reference in saved_object["references"]):
                    assert self.run_query(saved_object)["hits"]["hits"], saved_object["id"]


def _build_aggregations(specs):
    """Return the metrics of `specs` nested in its buckets, each named by its label."""
    metrics = [spec for spec in specs if spec["schema"] == "metric" and spec["type"] != "count"]
    aggregations = {spec["params"]["customLabel"]: _build_aggregation(spec) for spec in metrics}
    for spec in reversed([spec for spec in specs if spec["schema"] != "metric"]):
        aggregations = {spec["params"]["customLabel"]: _build_aggregation(spec) | {"aggs": aggregations}}
    return aggregations


def _build_aggregation(spec):
    params = spec["params"]
    if spec["type"] == "filters":
        queries = {
            item["label"]: {"query_string": {"query": item["input"]["query"]}} for item in params["filters"]
        }
        return {"filters": {"filters": queries}}
    options = {name: params[name] for name in ("field", "size", "min_doc_count") if name in params}
    if "order" in params:
        options["order"] = {"_key" if params["orderBy"] == "_key" else "_count": params["order"]}
    if "interval" in params:
        options["calendar_interval"] = f"1{params['interval']}"
        options["time_zone"] = ADVANCED_SETTINGS["dateFormat:tz"]
    if params.get("missingBucket"):
        options["missing"] = "__missing__"
    return {spec["type"]: options}
