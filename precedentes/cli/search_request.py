"""Conversion of the `search` command's arguments into a request."""

from pathlib import Path
from typing import Any

from precedentes.cli import audit
from precedentes.cli.options import resolve_operator_scope
from precedentes.cli.output import err
from precedentes.cli.word2vec import ensure_word2vec
from precedentes_core.domain.ids import is_case_id
from precedentes_core.encoding.export_cache import get_export_directory
from precedentes_core.errors import InvalidInput
from precedentes_core.formats.file_limits import check_size
from precedentes_core.settings import get_settings
from precedentes_core.validation import validate_model
from search.engine import search_cases
from search.request import Options, SearchRequest


def run_search(
    collection: str | None,
    text: str | None,
    like: str | None,
    file: Path | None,
    expression: str | None,
    options: dict[str, Any],
) -> dict[str, Any]:
    """Search by `text`, `like`, `file` or `expression`, and return the results as JSON data."""
    scope, search_options = resolve_operator_scope(collection), validate_model(Options, options)
    ensure_word2vec(scope.collection, search_options.weights)
    if search_options.rerank and not get_export_directory(get_settings().reranker, "reranker").exists():
        err.print("Preparing the reranker (first use only).")
    if file:
        from precedentes.services import precedents  # the indexer's imports would slow every other search

        check_size(file.stat().st_size, file.name)
        return precedents.search_for_file(scope, file.read_bytes(), file.name, search_options).model_dump(
            mode="json"
        )
    if like and not is_case_id(like):
        from indexer.intake.updates import get_source
        from precedentes.services import precedents

        infractions = precedents.search_for_source(
            scope, get_source(scope, like).key, search_options
        ).infractions
        answers = [infraction.model_dump(mode="json") for infraction in infractions]
        return answers[0] if len(answers) == 1 else {"infractions": answers}
    request = validate_model(SearchRequest, options | {"text": text, "like": like, "expression": expression})
    return search_cases(scope, request).model_dump(mode="json")


def save_search(collection: str | None, name: str, query: dict[str, Any], *, has_file: bool) -> None:
    """Save `query` as `name`, for the operator's login name."""
    from search.saved import searches

    if has_file or (query["like"] and not is_case_id(query["like"])):
        raise InvalidInput(
            "saved_search_needs_one_query",
            "A file or a whole document cannot be saved as a search. Use its text, or one case's id.",
        )
    new = validate_model(searches.NewSavedSearch, {"name": name, "query": query})
    saved = searches.save_search(resolve_operator_scope(collection), audit.get_operator_name(), new)
    err.print(f"The search was saved with the id {saved.id}.")
