r"""Regular expressions that skip the offsets at which they cannot match.

`re` skips offsets quickly only for a pattern that starts with a literal or a character set. It runs any other
pattern, such as one that starts with `\b`, at every offset of the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

MIN_PREFILTERED_LENGTH = 2000  # characters; a process that reads only shorter texts compiles no prefilter


@dataclass(frozen=True)
class PrefilteredPattern:
    """A `pattern` that never matches the empty string, and a `prefilter` that is faster to search for.

    `prefilter` must match within one character of the start of every match of `pattern`, except of one at
    the offset where the search starts. It may match elsewhere too.
    """

    pattern: re.Pattern[str]
    prefilter: str

    @classmethod
    def from_first_characters(cls, pattern: str, first_characters: str) -> Self:
        """Compile `pattern`, whose matches all start with a member of the set `first_characters`."""
        return cls(re.compile(pattern), f"{first_characters}(?<=(?={pattern})(?s:.))")

    @classmethod
    def from_word_start(cls, pattern: str) -> Self:
        """Compile `pattern`, whose matches never follow a letter from a to z."""
        return cls(re.compile(pattern), f"[^a-z](?:{pattern})")

    @cached_property
    def _compiled_prefilter(self) -> re.Pattern[str]:
        return re.compile(self.prefilter)

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        """Return the result of `pattern.search(text, start)`."""
        if len(text) < MIN_PREFILTERED_LENGTH:
            return self.pattern.search(text, start)
        if match := self.pattern.match(text, start):
            return match
        candidate = self._compiled_prefilter.search(text, start)
        return candidate and self.pattern.search(text, max(candidate.start() - 1, start))

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Yield the matches of `pattern.finditer(text)`."""
        start = 0
        while match := self.search(text, start):
            yield match
            start = match.end()
