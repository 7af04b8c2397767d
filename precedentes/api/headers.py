"""Middleware that validates the Host header and adds security headers to every response."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precedentes.api import problems
from precedentes.api.auth_middleware import API_PREFIX, PROBE_PATHS, STATIC_PREFIX
from precedentes_core import messages
from precedentes_core.settings import get_settings

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_HOST_PATTERN = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::[1-9]\d{0,4})?")

PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'"
)
# An API response, even uploaded HTML, runs no script and gets an opaque origin.
DATA_POLICY = "default-src 'none'; frame-ancestors 'self'; sandbox"
# Browsers' PDF viewers fail under both policies above, and isolate a PDF's scripts themselves.
PDF_POLICY = "frame-ancestors 'self'"

COMMON_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
HSTS_HEADER = (b"strict-transport-security", b"max-age=31536000")


class SecurityHeadersMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        config = get_settings()
        public_url = urlsplit(config.public_url or "")
        host_names = (*LOOPBACK_HOSTS, config.host, public_url.hostname, *config.allowed_hosts)
        self.app = app
        self.hosts = {host.lower() for host in host_names if host} - {"0.0.0.0", "::"}
        self.fixed = [*COMMON_HEADERS, HSTS_HEADER] if public_url.scheme == "https" else COMMON_HEADERS

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(MutableHeaders(scope=message), scope["path"])
            await send(message)

        # Health probes use the container's assigned address, and their responses disclose no data.
        if scope["path"] in PROBE_PATHS or _parse_host(scope) in self.hosts:
            return await self.app(scope, receive, send_with_headers)
        detail = messages.Message(
            "host_not_allowed",
            "This service does not accept that `Host` header. Set PRECEDENTES_PUBLIC_URL to its "
            "address, or list the name in PRECEDENTES_ALLOWED_HOSTS.",
        )
        response = problems.build_problem_response(421, detail)
        return await response(scope, receive, send_with_headers)

    def _add_headers(self, headers: MutableHeaders, path: str) -> None:
        headers.raw.extend(self.fixed)
        if path.startswith(STATIC_PREFIX):
            headers.setdefault("cache-control", "no-cache")
        else:
            headers["cache-control"] = "no-store"
        if headers.get("content-type") == "application/pdf":
            headers["content-security-policy"] = PDF_POLICY
        else:
            headers.setdefault(
                "content-security-policy", DATA_POLICY if path.startswith(API_PREFIX) else PAGE_POLICY
            )


def _parse_host(scope: Scope) -> str | None:
    """Return the host name in the Host header, or None if the header is malformed.

    Validating it stops a hostile site from pointing its own name at this service (DNS rebinding).
    """
    match = _HOST_PATTERN.fullmatch(Headers(scope=scope).get("host", "").lower())
    return match and match[1].strip("[]")
