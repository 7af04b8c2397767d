"""The web page, whose HTML holds no case data: the browser fetches all of that from `/v1`."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.types import Scope

from precedentes.web.translations import Language, load_server_messages, load_translations, resolve_language
from precedentes.web.views import WEB_DIRECTORY, load_views

_STATIC_DIRECTORY = WEB_DIRECTORY / "static"
_templates = Environment(
    loader=FileSystemLoader(WEB_DIRECTORY / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class _ImmutableFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["cache-control"] = "max-age=31536000, immutable"
        return response


@cache
def get_versioned_static_path() -> str:
    """Return the URL path of the static files, with a hash of their contents at the server's start.

    Browsers keep these files, instead of revalidating some forty modules at each navigation.
    """
    paths = sorted(path for path in _STATIC_DIRECTORY.rglob("*") if path.is_file())
    return f"/static/{hashlib.sha256(b''.join(map(Path.read_bytes, paths))).hexdigest()[:12]}"


def install_page_routes(app: FastAPI) -> None:
    app.mount(get_versioned_static_path(), _ImmutableFiles(directory=_STATIC_DIRECTORY))
    app.mount("/static", StaticFiles(directory=_STATIC_DIRECTORY))
    for view in load_views().values():
        app.add_route(view.path, _create_endpoint(view.name), include_in_schema=False)


def _create_endpoint(name: str) -> Callable[[Request], Response]:
    def serve_view(request: Request) -> Response:
        return HTMLResponse(render_view(name, resolve_language(request.cookies.get("language"))))

    return serve_view


@cache
def render_view(name: str, language: Language) -> str:
    view = load_views()[name]
    translations = load_translations(language, "common", *view.uses, name)
    menu_views = sorted(
        (other for other in load_views().values() if other.place), key=lambda other: other.place
    )
    html = _templates.get_template(f"views/{name}.html").render(
        view=view,
        language=language,
        translations=translations,
        messages=load_server_messages(language),
        t=translations.__getitem__,
        menu=[(other, load_translations(language, other.name)["title"]) for other in menu_views],
    )
    return html.replace('="/static/', f'="{get_versioned_static_path()}/')
