"""The backup file: a gzipped tar with a format header and a final checksum.

Both reading and writing are streamed.
"""

import gzip
import hashlib
import io
import json
import os
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, BinaryIO

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from precedentes_core.errors import Conflict, InvalidInput
from precedentes_core.messages import Message
from precedentes_core.stores.originals import sync_to_disk

FORMAT_VERSION = 2  # a row of format 1 is a valid row of format 2, and workers migrate it after a restore
HEADER_MEMBER, CHECKSUM_MEMBER = "about.json", "sha256"
BACKUP_SUFFIX = ".tar.gz"
CHUNK_BYTES = 1 << 20


class BackupHeader(BaseModel):
    """The fields of `HEADER_MEMBER`, other than the product name and the format version."""

    created_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    prefix: str | None = Field(None, pattern=r"^[a-z][a-z0-9_]*$")
    checkpoint: str | None = None  # the key of the audit entry that was written after this backup


class _HashingReader:
    """A file-like reader that hashes the name, size and content of every member read through it."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._content: IO[bytes] = io.BytesIO()

    def begin_member(self, member: tarfile.TarInfo, content: IO[bytes]) -> None:
        self._hash.update(json.dumps([member.name, member.size]).encode())
        self._content = content

    def read(self, size: int = -1) -> bytes:
        self._hash.update(chunk := self._content.read(size))
        return chunk

    def get_checksum(self) -> bytes:
        return self._hash.hexdigest().encode()


class BackupWriter:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar, self.digest = tar, _HashingReader()

    def add_bytes(self, name: str, content: bytes) -> None:
        self._add_member(name, io.BytesIO(content), len(content))

    def add_file(self, name: str, file: BinaryIO) -> None:
        self._add_member(name, file, os.fstat(file.fileno()).st_size)

    def _add_member(self, name: str, content: BinaryIO, size: int) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = size, 0o600, int(time.time())
        self.digest.begin_member(member, content)
        self._tar.addfile(member, self.digest)
        _clear_member_cache(self._tar)


@contextmanager
def open_writer(path: Path, header: BackupHeader | None = None) -> Iterator[BackupWriter]:
    """Yield a writer for the new backup `path`, which appears only when complete and synced to disk."""
    if path.exists():
        raise Conflict(
            "backup_path_exists",
            "{path} already exists. Name a new file, or a directory to put one in.",
            path=path,
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.partial-", dir=path.parent) as temporary_directory:
        partial_path = Path(temporary_directory, path.name)
        partial_path.touch(mode=0o600)
        with (
            gzip.open(partial_path, "wb", compresslevel=1) as file,
            tarfile.open(fileobj=file, mode="w|") as tar,
        ):
            writer = BackupWriter(tar)
            header_fields = {
                "product": "precedentes",
                "format": FORMAT_VERSION,
                **(header or BackupHeader()).model_dump(mode="json"),
            }
            writer.add_bytes(HEADER_MEMBER, json.dumps(header_fields).encode())
            yield writer
            writer.add_bytes(CHECKSUM_MEMBER, writer.digest.get_checksum())
        sync_to_disk([partial_path])
        partial_path.rename(path)
    sync_to_disk([path.parent])


def read_members(path: Path) -> Iterator[tuple[list[str], Iterator[bytes]]]:
    """Yield the path components and content chunks of each member of the backup at `path`.

    Corruption may be detected only at the end, so read the whole file once before using its content.
    """
    with _open_archive(path) as tar:
        yield from _iter_verified_members(tar)


def read_header(path: Path) -> BackupHeader:
    """Read only the first member. Its modification time is the default for `created_at`."""
    with _open_archive(path) as tar:
        if not ((member := tar.next()) and member.isreg() and (file := tar.extractfile(member))):
            raise _build_file_type_error()
        _check_format(member.name, content := file.read(CHUNK_BYTES))
    try:
        return BackupHeader.model_validate({"created_at": member.mtime} | json.loads(content))
    except ValidationError:
        raise _build_file_type_error() from None


@contextmanager
def _open_archive(path: Path) -> Iterator[tarfile.TarFile]:
    try:
        with gzip.open(path) as file, tarfile.open(fileobj=file, mode="r|") as tar:
            yield tar
    except tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError:
        raise build_corrupt_backup_error(
            Message("backup_unreadable", "it is truncated, or is another kind of file")
        ) from None


def _iter_verified_members(tar: tarfile.TarFile) -> Iterator[tuple[list[str], Iterator[bytes]]]:
    digest = _HashingReader()
    for position, member in enumerate(iter(tar.next, None)):
        _clear_member_cache(tar)
        parts = member.name.split("/")
        if not (member.isreg() and all(map(is_plain_name, parts)) and (content := tar.extractfile(member))):
            raise build_corrupt_backup_error(
                Message("backup_path_unsafe", "it holds a link, or a path that leads outside it")
            )
        if position and member.name == CHECKSUM_MEMBER:
            if content.read(CHUNK_BYTES) == digest.get_checksum():
                return
            break
        digest.begin_member(member, content)
        chunks = _read_chunks(digest)
        if position:
            yield parts, chunks
        else:
            _check_format(member.name, next(chunks, b""))
        for _ in chunks:  # whatever the caller left unread
            pass
    raise build_corrupt_backup_error(Message("backup_checksum_mismatch", "its checksum is wrong"))


def _read_chunks(digest: _HashingReader) -> Iterator[bytes]:
    try:
        yield from iter(lambda: digest.read(CHUNK_BYTES), b"")
    except tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError:
        raise build_corrupt_backup_error(Message("backup_truncated", "it is truncated")) from None


def _check_format(name: str, content: bytes) -> None:
    try:
        format_version = json.loads(content)["format"] if name == HEADER_MEMBER else None
    except ValueError, KeyError, TypeError:
        format_version = None
    if format_version is None:
        raise _build_file_type_error()
    if format_version not in range(1, FORMAT_VERSION + 1):
        raise InvalidInput(
            "backup_format_unsupported",
            "That backup has format {format!r}, and this version reads up to {supported_format}. Restore it "
            "with the version that made it.",
            format=format_version,
            supported_format=FORMAT_VERSION,
        )


def is_plain_name(name: str) -> bool:
    """Return whether `name` is a single path component that cannot escape its directory."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


def build_corrupt_backup_error(cause: Message) -> InvalidInput:
    return InvalidInput(
        "backup_damaged",
        "That is not a valid Precedentes backup: {cause}. Use another copy of it.",
        cause=cause,
    )


def _build_file_type_error() -> InvalidInput:
    return build_corrupt_backup_error(Message("backup_file_type_invalid", "it is another kind of file"))


def _clear_member_cache(tar: tarfile.TarFile) -> None:
    """Clear the member list that `tarfile` caches, which would grow with the collection."""
    tar.members.clear()  # type: ignore[attr-defined]
