"""Privacy filter that keeps identifying terms out of the fitted models, which all readers share.

With a vector for a name from restricted cases, a search for that name would return the public cases on the
same subject.
"""

from collections import defaultdict
from collections.abc import Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.formats.folding import to_comparison_key

MIN_PARTY_COUNT = 5  # a term in the restricted cases of this many parties identifies none of them


def remove_identifying_terms(cases: Sequence[Case], key_lists: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return `key_lists` without the terms or norms found only in a few parties' restricted cases."""
    public_keys: set[str] = set()
    parties_by_key: dict[str, set[str]] = defaultdict(set)
    for case, keys in zip(cases, key_lists, strict=True):
        if case.access == "publico":
            public_keys.update(keys)
            continue
        party = to_comparison_key(case.parties[0]) if case.parties else case.family
        for key in keys:
            if len(parties_by_key[key]) < MIN_PARTY_COUNT:
                parties_by_key[key].add(party)
    identifying_keys = {
        key for key, key_parties in parties_by_key.items() if len(key_parties) < MIN_PARTY_COUNT
    } - public_keys
    if not identifying_keys:
        return [list(keys) for keys in key_lists]
    return [[key for key in keys if key not in identifying_keys] for keys in key_lists]
