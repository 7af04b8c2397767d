"""Removal of end-of-line hyphens: "licita-ção" loses its hyphen, and "aplicando-se" keeps it."""

import re
from collections.abc import Sequence
from functools import cached_property

from indexer.structure.patterns import get_rule_pattern

_WORD = re.compile(r"\w+(?:-\w+)*")


class Dehyphenator:
    """A joiner of wrapped lines that uses the document's vocabulary to classify hyphens."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def join_lines(self, previous_line: str, line: str) -> tuple[str, str]:
        """Return `previous_line` without any line-break hyphen, and the separator before `line`."""
        if len(previous_line) < 2 or previous_line[-1] not in "-/" or previous_line[-2] == " ":
            return previous_line, " "
        prefix, suffix = re.search(r"[^\W\d]+(?=-$)", previous_line[-40:]), re.match(r"[^\W\d]+", line)
        if prefix and suffix and self._is_one_word(prefix[0], suffix[0]):
            return previous_line[:-1], ""
        return previous_line, ""

    def _is_one_word(self, prefix: str, suffix: str) -> bool:
        if prefix[-1].isupper() != suffix[0].isupper():
            return False
        prefix, suffix = prefix.lower(), suffix.lower()
        if f"{prefix}-{suffix}" in self._vocabulary:
            return False
        if prefix + suffix in self._vocabulary:
            return True
        if get_rule_pattern("layout.hyphenated").fullmatch(f"{prefix}-{suffix}"):
            return False
        return not all(len(half) > 3 and half in self._vocabulary for half in (prefix, suffix))

    @cached_property
    def _vocabulary(self) -> set[str]:
        """The words that occur in the document without a line break inside them."""
        text = re.sub(r"(?<!\S)\S++(?<=\S-)\n\S+", " ", "\n".join(self._lines).lower())
        return set(_WORD.findall(" ".join(set(text.split()))))
