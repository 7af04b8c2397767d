"""Named tokens and the browser sessions opened with them, stored as hashes of their secrets."""

import hashlib
import secrets
import time
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from precedentes.auth.principal import NotSignedIn, Principal
from precedentes_core.errors import Conflict, NotFound
from precedentes_core.messages import Message
from precedentes_core.settings import get_settings
from precedentes_core.stores.queries import match_all_of
from precedentes_core.stores.repository import Repository, StoredRow, get_utc_now
from precedentes_core.stores.schemas import build_index_name

TokenKind = Literal["token", "session"]

VERIFICATION_CACHE_SECONDS = 1.0  # how long an API process caches a verified secret

_INVALID_SECRET_MESSAGES: dict[TokenKind, Message] = {
    "token": Message("token_invalid", "That token is not valid. It may have been revoked, or have expired."),
    "session": Message("session_expired", "Your session has ended. Sign in again."),
}


class Token(StoredRow):
    name: str
    principal: Principal
    kind: TokenKind = "token"
    parent: str | None = None  # the key of the token that opened this session
    created_at: datetime = Field(default_factory=get_utc_now)
    expires_at: datetime | None = None
    disabled: bool = False  # restored from a backup, and not yet enabled by an operator


def get_token_table() -> Repository[Token]:
    return Repository(build_index_name("tokens"), "tokens", Token)


def generate_secret() -> str:
    return f"prc_{secrets.token_urlsafe(32)}"


def register_token(secret: str, principal: Principal, expires_at: datetime | None = None) -> Token:
    """Store a token for `principal` under the hash of `secret`, even if its name is in use."""
    return _store_token(
        Token(key=_hash_secret(secret), name=principal.name, principal=principal, expires_at=expires_at)
    )


def create_token(secret: str, principal: Principal, expires_at: datetime | None = None) -> Token:
    """Register a token, or raise `Conflict` if one already has the name of `principal`."""
    if _count_tokens_named(principal.name):
        raise Conflict(
            "token_name_conflict",
            "There is a token called {name!r}. Revoke it, or choose another name.",
            name=principal.name,
        )
    return register_token(secret, principal, expires_at)


def list_tokens() -> list[Token]:
    return sorted(get_token_table().iter_rows({"term": {"kind": "token"}}), key=lambda token: token.name)


def revoke_token(name: str) -> None:
    """Delete the token and the sessions called `name`.

    Once this returns, no API process accepts them.
    """
    if not get_token_table().count_rows(name_query := {"term": {"name": name}}):
        raise _build_not_found_error(name)
    get_token_table().delete_rows(name_query)
    time.sleep(VERIFICATION_CACHE_SECONDS)


def enable_tokens(name: str | None) -> list[str]:
    """Enable the disabled tokens called `name`, or all if it is None, and return their names."""
    keys = [token.key for token in list_tokens() if name in (None, token.name)]
    if name and not keys:
        raise _build_not_found_error(name)
    enabled = get_token_table().update_rows(
        keys, lambda row: row.copy_with_changes(disabled=False) if row.disabled else None, refresh=True
    )
    return sorted(token.name for token in enabled)


def verify_secret(secret: str, kind: TokenKind = "token") -> Principal:
    """Return the principal of the token or session with `secret`, or raise `NotSignedIn`."""
    token = get_token_table().get_row(_hash_secret(secret))
    if token and token.disabled:
        raise NotSignedIn(
            "token_disabled",
            "That token was restored from a backup, and is disabled until an operator enables it.",
        )
    if token is None or token.kind != kind or not _is_valid(token):
        raise NotSignedIn(_INVALID_SECRET_MESSAGES[kind])
    return token.principal


def open_session(principal: Principal, token: str | None = None) -> str:
    """Create a browser session for `principal`, and return the secret for its cookie.

    The session lasts no longer than the `token` that it was opened with.
    """
    session = Token(
        key=_hash_secret(secret := generate_secret()),
        name=principal.name,
        principal=principal,
        kind="session",
        parent=token and _hash_secret(token),
        expires_at=get_utc_now() + timedelta(hours=get_settings().session_hours),
    )
    _store_token(session)
    expired_query = match_all_of({"term": {"kind": "session"}}, {"range": {"expires_at": {"lt": "now"}}})
    get_token_table().delete_rows(expired_query)
    return secret


def close_session(secret: str) -> None:
    get_token_table().delete_rows(
        match_all_of({"term": {"key": _hash_secret(secret)}}, {"term": {"kind": "session"}})
    )


def _count_tokens_named(name: str) -> int:
    return get_token_table().count_rows(match_all_of({"term": {"name": name}}, {"term": {"kind": "token"}}))


def _store_token(token: Token) -> Token:
    get_token_table().create_index()
    get_token_table().put_rows([token])
    return token


def _is_valid(token: Token | None) -> bool:
    if token is None or token.disabled or (token.expires_at and token.expires_at <= get_utc_now()):
        return False
    return token.parent is None or _is_valid(get_token_table().get_row(token.parent))


def _hash_secret(secret: str) -> str:
    """Return the SHA-256 of `secret`, since a fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _build_not_found_error(name: str) -> NotFound:
    return NotFound(
        "token_not_found",
        "No token or session is called {name!r}. `precedentes token list` lists the tokens.",
        name=name,
    )
