"""The version history of each profile.

Searches read only the active versions, from the collection configuration.
"""

import re
from collections.abc import Callable
from datetime import datetime

from pydantic import BaseModel, Field, computed_field

from precedentes_core.errors import InvalidInput, NotFound
from precedentes_core.stores.catalog import get_cached_collection
from precedentes_core.stores.queries import match_any_of
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data
from search.collection_config import CollectionConfig, get_collection_config, update_collection_config
from search.evaluation.statistics import Difference
from search.profile_resolution import get_built_in_profiles
from search.profiles import BUILT_IN_PROFILES, Profile

KIND = "profile"
QUERY_KIND = "probe"  # of the regression queries that each version was measured on
NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,39}$"
MIN_REPORTED_DROP = 0.02  # a drop of this size is reported even if it is not significant


class Measurement(BaseModel):
    metric: str
    value: float | None = Field(description="Null once none of its queries is left.")
    queries: int
    generation: int
    change: Difference | None = Field(None, description="Since it was saved, on the same queries.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> bool:
        change = self.change
        return bool(change and change.gain < 0 and (change.significant or change.gain <= -MIN_REPORTED_DROP))


class Version(BaseModel):
    number: int
    replaces: int = Field(description="The version that was active before; a rollback returns to it.")
    profile: Profile
    author: str
    note: str
    saved_at: datetime
    measured: Measurement | None = Field(None, description="When it was saved.")
    remeasured: Measurement | None = Field(None, description="After the latest refit.")


class History(BaseModel):
    name: str
    active: int = Field(0, description="0 is the built-in profile of this name, or none.")
    versions: list[Version] = []
    built_in_profile: Profile | None = Field(None, exclude=True)  # as the collection adjusts it

    @property
    def current(self) -> Version | None:
        return self.versions[self.active - 1] if self.active else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def built_in(self) -> bool:
        """Searches choose it by the query. It cannot be deleted."""
        return self.name in BUILT_IN_PROFILES

    @computed_field  # type: ignore[prop-decorator]
    @property
    def profile(self) -> Profile | None:
        """What searches use."""
        return self.current.profile if self.current else self.built_in_profile

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> bool:
        """The active version measures worse since a refit."""
        return bool(self.current and self.current.remeasured and self.current.remeasured.dropped)


def list_histories(collection: str) -> list[History]:
    """Return the history of every built-in and saved profile of `collection`."""
    stored = (
        History.model_validate(record.data)
        for record in get_user_data(collection).iter_rows(build_kind_query(KIND))
    )
    histories = {name: History(name=name) for name in BUILT_IN_PROFILES} | {h.name: h for h in stored}
    return [_add_built_in_profile(collection, history) for history in histories.values()]


def validate_profile_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            "profile_name_invalid",
            "The profile name {value!r} is invalid. Use up to 40 lower-case letters, digits, `-` and `_`.",
            value=name[:200],
        )


def save_profile(
    collection: str, name: str, profile: Profile, author: str, note: str, measured: Measurement | None = None
) -> History:
    """Append `profile` to the history `name` as a new version, and activate it."""

    def append_version(history: History) -> None:
        number = len(history.versions) + 1
        version_fields = {"author": author, "note": note, "saved_at": get_utc_now(), "measured": measured}
        history.versions.append(
            Version(number=number, replaces=history.active, profile=profile, **version_fields)
        )
        history.active = number

    validate_profile_name(name)
    history = _update_history(collection, name, append_version)
    _publish_active_profiles(collection)
    return history


def roll_back_profile(collection: str, name: str, version_number: int | None = None) -> History:
    """Activate `version_number`, by default the version that the active one replaced.

    Later versions are kept.
    """

    def activate_version(history: History) -> None:
        if version_number is None and history.current:
            history.active = history.current.replaces
        elif version_number is None or not history.versions:
            get_collection_config(collection).get_profile(name)
            raise InvalidInput(
                "profile_unmodified",
                "`{profile}` is as it was built in, so there is nothing to roll back.",
                profile=name,
            )
        elif 0 <= version_number <= len(history.versions):
            history.active = version_number
        else:
            raise NotFound(
                "profile_version_not_found",
                "`{profile}` has versions 0 to {max_version}.",
                profile=name,
                max_version=len(history.versions),
            )

    history = _update_history(collection, name, activate_version)
    _publish_active_profiles(collection)
    return history


def delete_profile(collection: str, name: str) -> None:
    """Delete the named profile `name`, with all its versions and their regression queries."""
    if name in BUILT_IN_PROFILES:
        raise InvalidInput(
            "profile_built_in",
            "`{profile}` is built in, and cannot be deleted. Roll it back to version 0 instead.",
            profile=name,
        )
    user_data, key = get_user_data(collection), f"{KIND}:{name}"
    if user_data.get_row(key) is None and name not in get_collection_config(collection).profiles:
        raise _build_not_found_error(name)
    user_data.delete_rows(match_any_of({"term": {"key": key}}, {"prefix": {"key": f"{QUERY_KIND}:{name}:"}}))
    _publish_active_profiles(collection, deleted_name=name)


def save_remeasurement(collection: str, name: str, number: int, measurement: Measurement) -> History:
    """Store `measurement` on the version `number` of `name`, or raise `NotFound` if that was deleted."""

    def set_measurement(history: History) -> None:
        if number > len(history.versions):
            raise _build_not_found_error(name)
        history.versions[number - 1].remeasured = measurement

    return _update_history(collection, name, set_measurement)


def _build_not_found_error(name: str) -> NotFound:
    return NotFound(
        "profile_not_found", "There is no profile {value!r}. `profiles` lists them.", value=name[:200]
    )


def _update_history(collection: str, name: str, edit: Callable[[History], None]) -> History:
    def apply_edit(key: str, record: UserDataRecord | None) -> UserDataRecord:
        history = History.model_validate(record.data) if record else History(name=name)
        edit(history)
        return UserDataRecord(key=key, kind=KIND, data=history.model_dump(mode="json"))

    (stored,) = get_user_data(collection).upsert_rows([f"{KIND}:{name}"], apply_edit, refresh=True).values()
    return _add_built_in_profile(collection, History.model_validate(stored.data))


def _add_built_in_profile(collection: str, history: History) -> History:
    profiles = get_built_in_profiles(get_cached_collection(collection).current)
    return history.model_copy(update={"built_in_profile": profiles.get(history.name)})


def _publish_active_profiles(collection: str, deleted_name: str | None = None) -> None:
    """Copy the active profiles to the collection configuration, and remove `deleted_name` from it.

    The histories are read again, so that searches get the later of two concurrent saves.
    """

    def build_config_update(config: CollectionConfig) -> dict[str, object]:
        latest = list_histories(collection)
        replaced_names = {deleted_name, *(history.name for history in latest)}
        others = {name: p for name, p in config.profiles.items() if name not in replaced_names}
        return {"profiles": others | {h.name: h.current.profile for h in latest if h.current}}

    update_collection_config(collection, build_config_update)
