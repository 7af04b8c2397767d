"""The size limit of submitted files, and the system file names that are skipped."""

from precedentes_core.errors import TooLarge
from precedentes_core.settings import get_settings

MEGABYTE = 2**20

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


def check_size(size: int, name: str, max_file_mb: int | None = None) -> None:
    """Raise `TooLarge` if `size`, in bytes, exceeds `max_file_mb`, which defaults to the setting."""
    max_file_mb = max_file_mb or get_settings().max_file_mb
    if size > max_file_mb * MEGABYTE:
        raise TooLarge(
            "file_too_large",
            "{file_name} is larger than {limit_mb} MB. Split it, or raise PRECEDENTES_MAX_FILE_MB.",
            file_name=name,
            limit_mb=max_file_mb,
        )


def check_expanded_size(size: int, name: str, limit_mb: int) -> None:
    """Raise `TooLarge` if `size`, the uncompressed bytes of the table `name`, exceeds `limit_mb`."""
    if size > limit_mb * MEGABYTE:
        raise TooLarge(
            "table_too_large",
            "{file_name} expands past {limit_mb} MB. Split it.",
            file_name=name,
            limit_mb=limit_mb,
        )


def is_system_name(name: str) -> bool:
    """Return whether `name` is a hidden file or directory, or one that a program generates."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES
