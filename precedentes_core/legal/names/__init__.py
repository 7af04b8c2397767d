"""Anonymization of names and identifiers, so that cases match on conduct."""

from collections.abc import Sequence

from precedentes_core.legal.names.bodies import find_bodies
from precedentes_core.legal.names.forms import find_marked_names
from precedentes_core.legal.names.identifiers import IDENTIFIERS, find_identifiers
from precedentes_core.legal.names.parties import find_parties
from precedentes_core.legal.norms.citations import is_in_mention
from precedentes_core.legal.phrases import canonicalize_text

__all__ = ["PLACEHOLDERS", "anonymize_text"]

PLACEHOLDERS = tuple(f"[{name}]" for name in ("parte", "orgao", *IDENTIFIERS))

_MAX_INFERRED_NAMES = 30  # each name costs a pass over the text


def anonymize_text(text: str, parties: Sequence[str] = ()) -> str:
    """Replace `parties`, and the names and identifiers detected in `text`, with placeholders.

    Citations are left intact.
    """
    folded = canonicalize_text(text)
    marked_spans = list(find_marked_names(text, folded))
    inferred_names = list(dict.fromkeys(folded[start:end] for start, end in marked_spans))[
        :_MAX_INFERRED_NAMES
    ]
    name_spans = [
        *(
            (start, end, "parte")
            for start, end in (*marked_spans, *find_parties(text, folded, parties, inferred_names))
        ),
        *((start, end, "orgao") for start, end in find_bodies(text, folded)),
    ]
    spans = [span for span in dict.fromkeys(name_spans) if not is_in_mention(text, folded, span[0])]
    return _replace_spans(text, [*find_identifiers(text, folded), *spans])


def _replace_spans(text: str, spans: list[tuple[int, int, str]]) -> str:
    """Replace `spans` with placeholders, merging overlapping spans under the first placeholder."""
    segments, position = [], 0
    for start, end, name in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            segments += [text[position:start], f"[{name}]"]
        position = max(position, end)
    return "".join([*segments, text[position:]])
