"""The bounded part of a long text that the encoder reads."""

from collections.abc import Sequence

from precedentes_core.domain.documents import Section, SectionRole
from precedentes_core.domain.sections import get_section_text

MAX_ENCODED_CHARACTERS = 4000  # about 900 tokens
EXCERPT_COUNT = 8
# Characters of each role. With a charge's title, they fill one window of the encoder.
_RULING_BUDGETS: dict[SectionRole, int] = {"headnote": 450, "report": 250, "operative": 200}
RULING_EXCERPT_CHARACTERS = sum(_RULING_BUDGETS.values())


def select_excerpt(text: str, sections: Sequence[Section]) -> str:
    """Return `text` if it is short, or else the part that says most about it.

    Of a ruling, that is the opening of its headnote, report and operative part. A role that lacks text leaves
    its share to the next.
    """
    if len(text) <= MAX_ENCODED_CHARACTERS:
        return text
    excerpts, remaining = [], 0
    for role, budget in _RULING_BUDGETS.items():
        excerpts.append(get_section_text(text, sections, role)[: remaining + budget])
        remaining += budget - len(excerpts[-1])
    if not any(excerpts):
        return sample_text(text)
    excerpts.append(get_section_text(text, sections, "vote")[:remaining])
    return "\n".join(filter(None, excerpts))


def sample_text(text: str, max_characters: int = MAX_ENCODED_CHARACTERS) -> str:
    """Return `text`, or its opening and evenly spaced excerpts if it exceeds `max_characters`.

    The opening gets half of the characters, because the encoder gives it the most weight. The last excerpt
    ends where `text` ends, which in a ruling is the decision.
    """
    if len(text) <= max_characters:
        return text
    opening_length = max_characters // 2
    excerpt_length = (max_characters - opening_length) // EXCERPT_COUNT - 1
    ends = (
        opening_length + (len(text) - opening_length) * number // EXCERPT_COUNT
        for number in range(1, EXCERPT_COUNT + 1)
    )
    return " ".join([text[:opening_length], *(text[end - excerpt_length : end] for end in ends)])
