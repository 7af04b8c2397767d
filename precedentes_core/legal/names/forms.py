"""Finds party names by their markers: "Acme S.A.", "Sr. João Lima", "Recorrente: ANA DIAS"."""

import re
from collections.abc import Iterator

from precedentes_core.legal.names.words import (
    PARTICLES,
    Span,
    build_company_suffix_pattern,
    is_common_word,
    is_distinctive,
    load_name_lexicon,
)
from precedentes_core.legal.phrases import build_phrase_pattern
from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_MAX_NAME_WORDS = 8  # words
_MAX_LOOKBEHIND_LENGTH = 120  # characters
_WORD = re.compile(r'[a-z][a-z0-9]*(?:[-"][a-z0-9]+)?|&')
_NEXT_WORD = re.compile(r' {0,2}(?:(?P<initial>[a-z])\.(?= [a-z])|[a-z]+(?:[-"][a-z]+)?|&)')


@cache_per_rules()
def _compile_marker_pattern() -> PrefilteredPattern:
    rules = load_rules("names")
    honorific = rf"(?P<honorific>{build_phrase_pattern(rules['honorifics'])})(?:\.º?|º)? {{1,2}}"
    title = (
        rf"(?:(?P<title>{build_phrase_pattern(rules['titles'])})"
        rf"|(?P<role>{build_phrase_pattern(rules['roles'])}))(?:\([a-z]{{1,2}}\))?"
    )
    after_title = r"(?:(?P<colon> {0,9}: {0,9})|(?<![a-z]{5})\.º? | )"
    suffix = (
        rf"{build_company_suffix_pattern()}|- ?{build_phrase_pattern(rules['size_suffixes'])}(?=[,.;)]|$)"
    )
    prefix = f"{honorific}|{title}{after_title}"
    return PrefilteredPattern(
        re.compile(rf"\b(?:{prefix})|[ ,-](?P<suffix>{suffix})(?![a-z0-9])"),
        f"[^a-z](?:{prefix}|(?:{suffix})(?![a-z0-9]))",
    )


def find_marked_names(text: str, folded: str) -> Iterator[Span]:
    """Yield the spans of names marked by an honorific, a title, a role or a company suffix."""
    position = 0
    while marker := _compile_marker_pattern().search(folded, position):
        span = _find_company_before(text, marker) if marker["suffix"] else _find_name_after(text, marker)
        if span:
            yield span
        position = max(marker.end() - 1, marker.start() + 1)  # the closing space may open a suffix


def _find_name_after(text: str, marker: re.Match[str]) -> Span | None:
    start = marker.end()
    if not text[start : start + 1].isupper():
        return None
    name = _read_name_words(text, marker.string, start, one_line=bool(marker["colon"]))
    distinctive_flags = [is_distinctive(word[0].strip()) for word in name]
    if not any(distinctive_flags):
        return None
    end = name[-1].end()
    marker_text, in_capitals = text[marker.start() : start], text[start:end].isupper()
    if marker["honorific"]:
        is_name = True
    elif marker["colon"]:  # a field, unless a sentence goes on
        is_name = len(name) > 1 and (in_capitals or not text[end : end + 2].strip(" ").islower())
    elif marker["title"]:
        is_name = len(name) > 1 and distinctive_flags[0] and not marker_text.isupper()
    else:  # in a headnote, "Empresa Inidônea" and "EMPRESA INIDÔNEA" look just like names
        has_distinct_case = marker_text.islower() or (in_capitals and not marker_text.isupper())
        is_name = has_distinct_case and (len(name) > 1 or marker["role"] == "empresa")
    return (start, end) if is_name else None


def _read_name_words(text: str, folded: str, position: int, *, one_line: bool) -> list[re.Match[str]]:
    name: list[re.Match[str]] = []
    in_capitals = text[position : position + 5].isupper()
    while len(name) < _MAX_NAME_WORDS and (match := _NEXT_WORD.match(folded, position)):
        word, written = match[0].strip(), text[match.start() : match.end()]
        if "\n" in written and (one_line or written.count("\n") > 1):
            break
        if word not in PARTICLES and not match["initial"]:
            # Uppercase is no evidence of a name, so such a word must not look like a common word.
            is_common = is_common_word(word) and (written.isupper() or not name)
            changes_case = in_capitals and len(name) > 1 and not written.isupper()
            if (
                not written.lstrip()[0].isupper()
                or word in load_name_lexicon().never
                or is_common
                or changes_case
            ):
                break
        name.append(match)
        position = match.end()
    while name and name[-1][0].strip() in PARTICLES:
        name.pop()
    return name


def _find_company_before(text: str, marker: re.Match[str]) -> Span | None:
    folded, end = marker.string, marker.start()
    while end and folded[end - 1] in " ,-" and marker.start() - end < 2:
        end -= 1
    before = list(_WORD.finditer(folded, max(0, end - _MAX_LOOKBEHIND_LENGTH), end))[-_MAX_NAME_WORDS - 1 :]
    name, boundary, introduced = [], end, False
    for word in reversed(before):
        gap = text[word.end() : boundary]
        if gap.strip() or gap.count("\n") > 1 or word[0] in load_name_lexicon().never:
            introduced = ":" in gap or (not gap.strip() and word[0] in load_name_lexicon().introducers)
            break
        if word[0] not in PARTICLES and not text[word.start()].isupper():
            break
        name.append(word)
        boundary = word.start()
    if not name or name[0][0] in PARTICLES:
        return None  # "Lei das S.A."
    while name[-1][0] in PARTICLES:
        name.pop()
    among_capitals = text[max(0, name[-1].start() - 15) : end].isupper()
    if among_capitals and not introduced:
        name = _trim_to_distinctive_word(name)
    suffixes = load_name_lexicon().suffixes.match(folded, end)
    return name[-1].start(), max(marker.end(), suffixes.end() if suffixes else 0)


def _trim_to_distinctive_word(name: list[re.Match[str]]) -> list[re.Match[str]]:
    """Return the words of `name`, which are in reverse order, up to the first distinctive one.

    In an uppercase headnote, letter case does not show where a name starts.
    """
    distinctive_index = next((index for index, word in enumerate(name) if is_distinctive(word[0])), 0)
    return name[: distinctive_index + 1]
