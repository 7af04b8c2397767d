"""The letter case of Portuguese proper names."""

import re

_CONNECTIVE = re.compile(r" (?:D[aeo]s?|E)(?= )")


def to_title_case(name: str) -> str:
    """Return `name` with each word capitalized, except connectives such as "de" and "e"."""
    return _CONNECTIVE.sub(lambda connective: connective[0].lower(), name.title())
