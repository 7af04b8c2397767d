"""Parsing of a file or text into documents with their metadata, norms, sanctions and infractions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from indexer.parser.document_builder import build_document, extract_document_metadata
from indexer.parser_config import ParserConfig, load_parser_config
from indexer.readers.archive import is_archive, read_all_members
from indexer.readers.mail import is_mail, read_mail
from indexer.readers.record_text import convert_to_file_body, read_record_text
from indexer.sections import find_sections
from indexer.structure.body import Body, Extract, TextRun
from indexer.structure.boilerplate import strip_boilerplate
from indexer.structure.document_types import SeiLabel, is_of_type, parse_file_name
from indexer.structure.splitter import split_if_notice, split_infractions
from precedentes_core.domain.documents import Document
from precedentes_core.domain.metadata import Metadata
from precedentes_core.errors import TooLarge, Unreadable
from precedentes_core.formats.file_limits import check_size
from precedentes_core.legal.rule_files import use_rules

# Increment when the same file would produce different documents: stored sources are then parsed again.
PARSER_VERSION = 4
MAX_MAIL_DEPTH = 10


def parse_file(
    content: bytes,
    name: str,
    metadata: Metadata,
    config: ParserConfig | None = None,
    *,
    progress: Callable[[], None] = lambda: None,
    max_characters: int | None = None,
) -> list[Document]:
    """Return the documents in the file `content`, except those of skipped types.

    `progress` is called as pages are finished. A file with more than `max_characters` of text raises
    `TooLarge` before that text is analyzed. `config` defaults to the current settings.
    """
    parser = _FileParser(config or load_parser_config(), progress, max_characters)
    with use_rules(parser.config.rules):
        return parser.parse_content(content, name, metadata, depth=0)


def parse_text(text: str, metadata: Metadata, config: ParserConfig | None = None) -> Document:
    """Parse a record or pasted text.

    A whole ruling is read like a text file. Any other clean text that is not hard-wrapped is kept as it is.
    `config` defaults to the current settings.
    """
    with use_rules((config or load_parser_config()).rules):
        return _parse_record(text, metadata)


def _parse_record(text: str, metadata: Metadata) -> Document:
    extract = Extract(read_record_text(text))
    if file_body := convert_to_file_body(extract.body):
        file_extract = strip_boilerplate(Extract(file_body))
        if sections := find_sections(file_extract.body):
            extracted_metadata = extract_document_metadata(file_extract, sections, metadata, SeiLabel())
            segments = split_infractions(file_extract.body, extracted_metadata.type)
            return build_document(file_extract, sections, extracted_metadata, segments, metadata)
    sections = () if file_body else find_sections(extract.body)
    extracted_metadata = extract_document_metadata(extract, sections, metadata, SeiLabel(), is_record=True)
    return build_document(extract, sections, extracted_metadata, split_if_notice(extract.body), metadata)


def is_skipped_type(document_type: str | None, config: ParserConfig | None = None) -> bool:
    """Return whether `document_type` is in the `skip_types` of `config`, or of the current settings."""
    skip_types = (config or load_parser_config()).skip_types
    return document_type is not None and any(is_of_type(document_type, name) for name in skip_types)


@dataclass(slots=True)
class _FileParser:
    """Parses one file, with the archive members and attachments inside it."""

    config: ParserConfig
    progress: Callable[[], None]
    max_characters: int | None
    character_count: int = 0

    def parse_content(self, content: bytes, name: str, metadata: Metadata, depth: int) -> list[Document]:
        """Return the documents in `content`, which is nested in `depth` e-mail messages."""
        # Imported here, since a process that only calls `parse_text` needs no PDF or office library.
        from indexer.readers.formats import select_reader

        check_size(len(content), name, self.config.max_file_mb)
        if is_archive(content):
            return self._parse_archive(content, name, metadata, depth)
        if is_mail(content, name):
            return self._parse_mail(content, name, metadata, depth + 1)
        if depth:
            _reject_attached_records(content, name, self.config)
        return self._parse_extracts(
            select_reader(content, name, self.config, self.progress)(), name, metadata
        )

    def _parse_extracts(self, extracts: list[Extract], name: str, metadata: Metadata) -> list[Document]:
        self.character_count += sum(len(extract.body.text) for extract in extracts)
        if self.max_characters is not None and self.character_count > self.max_characters:
            raise TooLarge(
                "file_too_many_characters",
                "{file_name} has more than {max_characters:,} characters. Search by its parts.",
                file_name=name,
                max_characters=self.max_characters,
            )
        extracts = [strip_boilerplate(extract) for extract in extracts]
        extracts = [extract for extract in extracts if any(map(str.isalnum, extract.body.text))]
        if not extracts:
            raise Unreadable(
                "file_has_no_text",
                "{file_name} has no text. Check that it is the right file, or scan it again.",
                file_name=name,
            )
        documents = []
        for extract in extracts:
            sections = find_sections(extract.body)
            extracted_metadata = extract_document_metadata(
                extract, sections, metadata, SeiLabel() if extract.part else parse_file_name(name)
            )
            if not is_skipped_type(extracted_metadata.type, self.config):
                segments = split_infractions(extract.body, extracted_metadata.type)
                documents.append(build_document(extract, sections, extracted_metadata, segments, metadata))
            self.progress()
        return documents

    def _parse_archive(
        self, content: bytes, name: str, caller_metadata: Metadata, depth: int
    ) -> list[Document]:
        documents = []
        stated = {
            key: getattr(caller_metadata, key) for key in caller_metadata.model_dump(exclude_defaults=True)
        }
        for member in read_all_members(content, name, self.config):
            metadata = member.metadata.model_copy(update=stated)
            parsed = self.parse_content(member.content, member.path, metadata, depth)
            documents += _prefix_parts(parsed, member.path)
        return documents

    def _parse_mail(self, content: bytes, name: str, metadata: Metadata, depth: int) -> list[Document]:
        """Return the message, then its attachments. The message lists those of unsupported formats."""
        if depth > MAX_MAIL_DEPTH:
            raise TooLarge(
                "email_nested_too_deep",
                "{file_name} is nested in {max_depth} other messages. Save it, and send it alone.",
                file_name=name,
                max_depth=MAX_MAIL_DEPTH,
            )
        mail = read_mail(content, name)
        documents, skipped_notes = [], []
        for attachment in mail.attachments:
            path = f"{name}/{attachment.name}"
            if _is_supported(attachment.content, path, self.config):
                parsed = self.parse_content(attachment.content, path, metadata, depth)
                documents += _prefix_parts(parsed, attachment.name)
            else:
                _reject_attached_records(attachment.content, path, self.config)
                skipped_notes.append(TextRun(f"[Anexo não lido: {attachment.name}]"))
        if not mail.body_runs and len(skipped_notes) == len(mail.attachments):
            raise Unreadable(
                "email_has_no_text",
                "{file_name} has no text, and no attachment that can be read. Save it as PDF.",
                file_name=name,
            )
        runs = [*([TextRun(mail.subject)] if mail.subject else []), *mail.body_runs, *skipped_notes]
        if not any(character.isalnum() for run in runs for character in run.text):
            return documents
        dated_metadata = metadata.model_copy(update={"date": metadata.date or mail.date})
        return self._parse_extracts([Extract(Body(runs))], name, dated_metadata) + documents


def _is_supported(content: bytes, name: str, config: ParserConfig) -> bool:
    from indexer.readers.formats import select_reader

    if is_archive(content):
        return True
    try:
        select_reader(content, name, config, lambda: None)
    except Unreadable:
        return False
    return True


def _reject_attached_records(content: bytes, name: str, config: ParserConfig) -> None:
    """Raise `Unreadable` if the attachment `content` is a table of records.

    Each record has its own access level, but an attachment is read and downloaded with its message's.
    """
    from indexer.readers.records import read_records
    from indexer.readers.table_detection import is_table

    if not is_table(content):
        return
    if content.startswith(b"PK"):  # `is_table` accepts any workbook, and most attached ones hold no records
        try:
            next(read_records(content, name, config), None)
        except Unreadable:
            return
    raise Unreadable(
        "attachment_is_table",
        "{file_name} is a table of records. Send it alone, and the message without it.",
        file_name=name,
    )


def _prefix_parts(documents: list[Document], path: str) -> list[Document]:
    return [replace(document, part=f"{path}#{document.part}".rstrip("#")) for document in documents]
