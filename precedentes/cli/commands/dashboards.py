"""Commands that set up OpenSearch Dashboards."""

import json
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from precedentes.cli.options import CollectionOption, JsonOption, resolve_operator_scope
from precedentes.cli.output import err, out, print_json
from precedentes_core.errors import InvalidInput

app = typer.Typer()
dashboards = typer.Typer(help="Set up OpenSearch Dashboards.", no_args_is_help=True)
app.add_typer(dashboards, name="dashboards")


@dashboards.command("import")
def import_objects(
    url: Annotated[str | None, typer.Option(help="Default: PRECEDENTES_DASHBOARDS_URL.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Import the searches and dashboards of every collection, and have the workers keep their rows."""
    from precedentes.dashboards import client
    from precedentes_core.settings import get_settings
    from precedentes_core.stores import precedent_lists

    if not (dashboards_url := url or get_settings().dashboards_url):
        raise InvalidInput(
            "dashboards_url_required",
            "Give Dashboards' address with --url, or set PRECEDENTES_DASHBOARDS_URL.",
        )
    names = _resolve_collection_names(collection)
    objects = _build_all_saved_objects(names)
    client.import_objects(dashboards_url, objects)
    for setting, value in client.apply_settings(dashboards_url).items():
        err.print(
            f"`uiSettings.overrides` locks {setting}. Check that it is {json.dumps(value)}.", style="yellow"
        )
    for name in names:
        precedent_lists.create_precedent_lists(name)
    if as_json:
        print_json({"imported": len(objects), "collections": names})
    else:
        out.print(f"Imported {len(objects)} objects for {', '.join(names)}.")


@dashboards.command()
def export(
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="Default: standard output.")] = None,
    collection: CollectionOption = None,
) -> None:
    """Write the same objects as NDJSON, to import by hand. With --collection it needs no service."""
    from precedentes.dashboards.objects import to_ndjson

    content = to_ndjson(_build_all_saved_objects(_resolve_collection_names(collection)))
    if file:
        file.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


@dashboards.command()
def refresh(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """Bring a collection's rows for Dashboards up to date now, and have the workers keep them so."""
    from precedentes.cli.progress import run_job

    name = resolve_operator_scope(collection).collection
    results = [run_job(name, "related")]
    while results[-1]["left"]:  # the job yielded to other work
        time.sleep(2)
        results.append(run_job(name, "related"))
    ranked_count = sum(result["ranked"] for result in results)
    if as_json:
        print_json({"ranked": ranked_count})
    else:
        out.print(f"Up to date. {ranked_count:,} infractions were ranked.")


def _resolve_collection_names(collection: str | None) -> list[str]:
    """Return `[collection]`, or else the names of all collections, or else the default name.

    A collection need not exist yet: on a new server, none does.
    """
    from precedentes_core.stores import catalog

    if collection:
        catalog.check_name(collection)
    return [collection] if collection else catalog.list_collection_names() or [catalog.DEFAULT_COLLECTION]


def _build_all_saved_objects(names: list[str]) -> list[dict[str, Any]]:
    from precedentes.dashboards.objects import build_saved_objects
    from precedentes.local.health import get_web_url
    from precedentes_core.settings import get_settings

    config = get_settings()
    page = config.public_url or get_web_url(config) or f"http://localhost:{config.port}"
    return [saved_object for name in names for saved_object in build_saved_objects(name, page)]
