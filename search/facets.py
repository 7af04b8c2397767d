"""Post-filtering of search results, and facet counts that agree with the filtered list."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.norms import format_norm_label, get_parent_key, parse_filter_key
from precedentes_core.stores import opensearch
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of
from search import filters
from search.context import SearchContext
from search.request import Filters
from search.results import FacetValue

MAX_FACET_VALUES = 20
_MAX_NORM_KEYS = 20_000
_MAX_NAME_SPELLINGS = 5000
_WORD = re.compile(r"\w+(?:[.'’]\w+)*")  # as OpenSearch's standard tokenizer divides a name
_FIELDS = {"type": "type", "outcome": "outcome", "party": "parties", "subject": "subjects", "group": "group"}

Facets = dict[str, list[FacetValue]]


def build_post_filter_clauses(context: SearchContext, post_filter: Filters) -> list[Json]:
    """Return the OpenSearch clauses that restrict results to the facet values in `post_filter`."""
    # A facet value matches exactly what was counted; a search filter also matches other spellings.
    exact_clauses = [
        {"terms": {field: values}}
        for name, field in _FIELDS.items()
        if (values := getattr(post_filter, name))
    ]
    other_clauses = filters.build_filter_clauses(
        post_filter.model_copy(update=dict.fromkeys(_FIELDS, ())),
        context.config.revoked_norms,
    )
    return [*exact_clauses, *other_clauses]


def apply_post_filter(
    context: SearchContext, ids: Sequence[str], post_filter: Filters
) -> tuple[set[str], Facets]:
    """Return the subset of `ids` that passes `post_filter`, and the facets of that subset."""
    filter_clauses = [
        {"terms": {"id": list(ids)}},
        context.scope.build_search_filter(),
        *build_post_filter_clauses(context, post_filter),
    ]
    return _aggregate_facets(context.generation, match_all_of(*filter_clauses), post_filter, size=len(ids))


def count_facets(generation: Generation, where: Json, post_filter: Filters) -> Facets:
    """Return the facets of all cases that match `where`, which must include the access filter."""
    return _aggregate_facets(generation, where, post_filter, size=0)[1]


def _aggregate_facets(
    generation: Generation, where: Json, post_filter: Filters, size: int
) -> tuple[set[str], Facets]:
    aggregations: Json = {
        name: {"terms": {"field": field, "size": MAX_FACET_VALUES}} for name, field in _FIELDS.items()
    }
    aggregations |= {
        name: {"terms": {"field": name, "size": _MAX_NAME_SPELLINGS}} for name in ("court", "rapporteur")
    }
    # Long rulings cite thousands of provisions, which are needed only below a chosen norm.
    limits = {"size": _MAX_NORM_KEYS} if post_filter.norm else {"size": MAX_FACET_VALUES, "exclude": ".*!.*"}
    aggregations["norm"] = {"terms": {"field": "norms", **limits}}
    aggregations["year"] = {
        "date_histogram": {"field": "date", "calendar_interval": "year", "format": "yyyy", "min_doc_count": 1}
    }
    body = {
        "query": where,
        "size": size,
        "stored_fields": "_none_",
        "docvalue_fields": ["id"],
        "aggs": aggregations,
    }
    response = opensearch.search_index(generation.index, body)
    buckets = {name: aggregation["buckets"] for name, aggregation in response["aggregations"].items()}
    facets = {
        name: [_build_facet_value(bucket["key"], bucket) for bucket in buckets[name]] for name in _FIELDS
    }
    facets["court"] = _merge_spellings(buckets["court"], fold_text, str.__eq__)
    facets["rapporteur"] = _merge_spellings(buckets["rapporteur"], _join_name_words, str.__contains__)
    facets["year"] = [
        _build_facet_value(bucket["key_as_string"], bucket) for bucket in reversed(buckets["year"])
    ]
    facets["norm"] = _list_child_norms(
        buckets["norm"], parse_filter_key(post_filter.norm[-1]) if post_filter.norm else None
    )
    return {hit["fields"]["id"][0] for hit in response["hits"]["hits"]}, facets


def _merge_spellings(
    buckets: list[Json], normalize: Callable[[str], str], is_match: Callable[[str, str], bool]
) -> list[FacetValue]:
    """Return the commonest names of a single-valued field, each in its commonest spelling.

    A name's count is of the cases that its filter selects: those where `is_match(stored, name)` holds for the
    normalized spellings.
    """
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for bucket in buckets:
        counts[key := normalize(bucket["key"])] += bucket["doc_count"]
        spellings.setdefault(key, bucket["key"])
    return [
        FacetValue(
            value=spellings[key],
            label=spellings[key],
            count=sum(count for stored, count in counts.items() if is_match(stored, key)),
        )
        for key, _ in counts.most_common(MAX_FACET_VALUES)
    ]


def _join_name_words(name: str) -> str:
    """Return the folded words of `name` between spaces, so that a substring is a phrase of whole words."""
    return f" {' '.join(_WORD.findall(fold_text(name)))} "


def _list_child_norms(buckets: list[Json], parent_key: str | None) -> list[FacetValue]:
    """Return the facet values one level below `parent_key` in the norm hierarchy.

    These are whole norms if `parent_key` is None, the articles of a norm, and so on.
    """
    children = [bucket for bucket in buckets if get_parent_key(bucket["key"]) == parent_key][
        :MAX_FACET_VALUES
    ]
    return [
        FacetValue(value=b["key"], label=format_norm_label(b["key"]), count=b["doc_count"]) for b in children
    ]


def _build_facet_value(value: str, bucket: Json) -> FacetValue:
    return FacetValue(value=value, label=value, count=bucket["doc_count"])
