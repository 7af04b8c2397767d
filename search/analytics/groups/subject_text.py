"""Selection of the part of a case from which group names are extracted."""

import re
from itertools import groupby

from precedentes_core.domain.cases import Case
from precedentes_core.groups.charges import Charge

OPENING_CHARACTERS = 1500  # a case states its subject early

# A charge's title may start with the ruling's designation and end with a provision.
_TITLE_AFFIXES = re.compile(r"^(?=[^:]*\d)[^:]*: | \([^()]*\)$")


def truncate_case(case: Case) -> Case:
    """Return `case` with only the data that `extract_keyphrases` reads.

    A ruling is reduced to its charge, because it opens with a letterhead and cites many incidental norms.
    Any other text keeps a margin for a name that crosses the end of the opening.
    """
    if charge := Charge.from_case(case):
        title = _TITLE_AFFIXES.sub("", charge.title)
        text = f"{title}\n{_remove_proper_names(charge.headnote, case.text)}"
        case = case.copy_with_changes(title=title, text=text, norms=charge.provisions)
    return case.copy_with_changes(text=case.text[: OPENING_CHARACTERS + 500], citations=(), sanctions=())


def _remove_proper_names(headnote: str, ruling_text: str) -> str:
    """Return `headnote` without its runs of capitalized words that `ruling_text` never has in lower case.

    A single such word is kept, because it may be an acronym or start a sentence.
    """

    def is_proper(word: str) -> bool:
        return word[0].isupper() and word.strip(".,;:").lower() not in ruling_text

    parts = []
    for is_proper_run, group in groupby(headnote.split(), is_proper):
        words = list(group)
        parts += ["[nome]"] if is_proper_run and len(words) > 1 else words
    return " ".join(parts)
