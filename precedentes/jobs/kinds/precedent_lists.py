"""Job that refreshes the flat tables and the precedent lists, in collections set up for Dashboards."""

from typing import Any

from precedentes_core.progress import Progress
from precedentes_core.settings import get_settings
from precedentes_core.stores import precedent_lists
from precedentes_core.stores.catalog import Collection


def is_due(collection: Collection) -> bool:
    if not (get_settings().dashboards_url or precedent_lists.has_precedent_lists(collection.key)):
        return False
    from precedentes.dashboards import freshness, refresh
    from precedentes.dashboards.tables.refresh import has_stale_tables

    if refresh.should_yield(collection.key):
        return False
    return freshness.has_stale_lists(collection.current) or has_stale_tables(collection.current)


def run(collection: str, progress: Progress) -> dict[str, Any]:
    from precedentes.dashboards.refresh import refresh_lists
    from precedentes.dashboards.tables.refresh import refresh_tables

    stale_partition_count = refresh_tables(collection, progress)
    result = refresh_lists(collection, progress)
    return {"ranked": result.ranked, "left": result.left + stale_partition_count}
