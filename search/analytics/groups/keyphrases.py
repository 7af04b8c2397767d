"""Extraction of each group's distinctive phrases and norms from its typical public cases."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

from precedentes_core.domain.cases import Case
from precedentes_core.groups.store import Keyphrase
from precedentes_core.groups.subject_terms import is_subject_term, load_rule_terms
from precedentes_core.legal.names import anonymize_text
from precedentes_core.legal.norms import format_norm_label, get_key_depth, get_parent_key
from precedentes_core.legal.rule_files import cache_per_rules, load_rules
from precedentes_core.legal.tokens import WORD, extract_terms, to_term
from search.analytics.groups.subject_text import OPENING_CHARACTERS

MAX_PHRASE_TERMS = 3
HEADING_PROMINENCE = 60  # an opening phrase has up to 13
MAX_PHRASES = 8
MAX_NORMS = 3
MAX_SOURCE_CASES = 5
MIN_SHARE = {"term": 0.15, "norm": 0.4}  # of the group's cases
MIN_LIFT = {"term": 1.5, "norm": 4}  # over the other groups' share; many subjects cite the same codes
MIN_SUBJECT_SHARE = 0.3  # of the group's cases, for its most frequent phrase or norm
MIN_SINGLE_WORD_SHARE = 0.5  # exclusive; one word recurs by chance far more often than a phrase
MIN_SINGLE_WORD_LIFT = 5  # less with under ten groups, where smoothing bounds the lift
MIN_TEMPLATE_SHARE = 0.9  # of the cases of one document type
MIN_TEMPLATE_CASES = 8

_ONLY_WORDS = re.compile(r"(?:[^\W\d]|[ -]){1,70}")
_CAPITALS_IN_A_SENTENCE = re.compile(r"[a-zà-ú],? \(?([A-Z]{3,6})\b")

PhraseKey = tuple[str, ...]
Prominences = Mapping[PhraseKey, float]  # the prominence of each key in one case
KeyphraseKind = Literal["term", "norm"]


def extract_keyphrases(groups: Sequence[Sequence[Case]]) -> list[tuple[Keyphrase, ...]]:
    """Return the distinctive phrases and norms of each of `groups`."""
    spellings: dict[PhraseKey, Counter[str]] = defaultdict(Counter)
    phrases = _find_subject_phrases(groups, spellings)
    norms = [[_extract_norm_keys(case) for case in group] for group in groups]
    acronyms = _find_acronyms(case.text[:OPENING_CHARACTERS] for group in groups for case in group)
    keyphrases: list[tuple[Keyphrase, ...]] = []
    for group, ranked_phrases, ranked_norms in zip(
        groups, _rank_distinctive_keys(phrases, "term"), _rank_distinctive_keys(norms, "norm"), strict=True
    ):
        # Cases that share only a style have a few phrases in common by chance, and none that is widespread.
        if all(
            len(case_rows) < MIN_SUBJECT_SHARE * len(group)
            for _, case_rows in (*ranked_phrases, *ranked_norms)
        ):
            keyphrases.append(())
            continue
        term_keyphrases = [
            _build_keyphrase("term", _choose_spelling(spellings[key], acronyms), group, case_rows)
            for key, case_rows in _drop_overlapping_keys(ranked_phrases)[:MAX_PHRASES]
        ]
        norm_keyphrases = [
            _build_keyphrase("norm", format_norm_label(key[-1]), group, case_rows)
            for key, case_rows in _drop_overlapping_keys(ranked_norms)[:MAX_NORMS]
        ]
        keyphrases.append((*term_keyphrases, *norm_keyphrases))
    return keyphrases


def _find_subject_phrases(
    groups: Sequence[Sequence[Case]], spellings: dict[PhraseKey, Counter[str]]
) -> list[list[Prominences]]:
    """Return each case's heading and phrases, without those that describe its form or its style."""
    texts = [[case.normalized_text[:OPENING_CHARACTERS] for case in group] for group in groups]
    nouns = _find_nouns(chain(*texts))
    phrases = [[_extract_phrases(text, nouns, spellings) for text in group_texts] for group_texts in texts]
    template = _find_template_phrases(groups, phrases)
    return [
        [
            {key: prominence for key, prominence in prominences.items() if (case.type, key) not in template}
            | _extract_heading(case, spellings)
            for case, prominences in zip(group, group_phrases, strict=True)
        ]
        for group, group_phrases in zip(groups, phrases, strict=True)
    ]


def _find_template_phrases(
    groups: Sequence[Sequence[Case]], phrases: Sequence[Sequence[Prominences]]
) -> set[tuple[str | None, PhraseKey]]:
    """Return the (document type, phrase) pairs where nearly every case of the type has the phrase."""
    pairs = zip(chain(*groups), chain(*phrases), strict=True)
    typed = [(case.type, prominences) for case, prominences in pairs if case.type]
    type_counts = Counter(name for name, _ in typed)
    counts = Counter((name, key) for name, prominences in typed for key in prominences)
    return {
        (name, key)
        for (name, key), count in counts.items()
        if len(groups) > 1 and count >= max(MIN_TEMPLATE_CASES, MIN_TEMPLATE_SHARE * type_counts[name])
    }


def _find_nouns(texts: Iterable[str]) -> set[str]:
    """Return the lower-cased words that follow a determiner or stand alone as headnote keywords."""
    determiners = "|".join(map(re.escape, load_rules("groups")["phrases"]["determiners"]))
    pattern = re.compile(
        rf"\b(?:{determiners}) ([^\W\d]+)|(?:^|(?<=[.;:,–-] ))([^\W\d]+)(?=[.;]| [(–-])",
        re.IGNORECASE | re.MULTILINE,
    )
    return {(match[1] or match[2]).lower() for text in texts for match in pattern.finditer(text)}


def _build_keyphrase(
    kind: KeyphraseKind, text: str, group: Sequence[Case], case_rows: list[int]
) -> Keyphrase:
    return Keyphrase(
        kind=kind, text=text, witnesses=tuple(group[row].id for row in case_rows[:MAX_SOURCE_CASES])
    )


def _rank_distinctive_keys(
    groups: Sequence[Sequence[Prominences]], kind: KeyphraseKind
) -> Iterator[list[tuple[PhraseKey, list[int]]]]:
    """Yield each group's keys, with the rows of the cases that contain them.

    Keys that are frequent in the group and rare in the others come first.
    """
    total_counts = Counter(key for group in groups for prominences in group for key in prominences)
    total_case_count = sum(map(len, groups))
    single_word_lift = min(MIN_SINGLE_WORD_LIFT, max(MIN_LIFT["term"], len(groups) / 2))
    for group in groups:
        case_rows: dict[PhraseKey, list[int]] = defaultdict(list)
        for row, prominences in enumerate(group):
            for key in prominences:
                case_rows[key].append(row)
        # A phrase from a single case may be a name, and would persist after that case is deleted.
        min_case_count = max(min(2, len(group)), MIN_SHARE[kind] * len(group))
        scores = {}
        for key, rows in case_rows.items():
            is_single_word = kind == "term" and len(key) == 1
            if is_single_word and len(rows) <= MIN_SINGLE_WORD_SHARE * len(group):
                continue
            if len(rows) >= min_case_count and total_counts[key] > 1:
                outside_share = (total_counts[key] - len(rows) + 0.5) / (total_case_count - len(group) + 1)
                lift = len(rows) / len(group) / (outside_share + 0.02)
                if lift > (single_word_lift if is_single_word else MIN_LIFT[kind]) or len(groups) == 1:
                    scores[key] = math.log(lift) * sum(group[row][key] for row in rows)
        yield [(key, case_rows[key]) for key in sorted(scores, key=lambda k: (-scores[k], k))]


def _drop_overlapping_keys(ranked: list[tuple[PhraseKey, list[int]]]) -> list[tuple[PhraseKey, list[int]]]:
    """Return `ranked` without the keys that share a term or a law with a better-ranked key."""
    used: set[str] = set()
    kept = []
    for key, case_rows in ranked:
        if used.isdisjoint(key):
            kept.append((key, case_rows))
            used.update(key)
    return kept


def _extract_norm_keys(case: Case) -> Prominences:
    """Return the prominence of each law and article that `case` cites; articles weigh more."""
    laws: dict[PhraseKey, float] = {(key,): 1.0 for key in case.norms if get_key_depth(key) == 0}
    return laws | {(get_parent_key(key) or key, key): 1.5 for key in case.norms if get_key_depth(key) == 1}


def _extract_phrases(
    text: str, nouns: set[str], spellings: dict[PhraseKey, Counter[str]]
) -> dict[PhraseKey, float]:
    """Return the prominence of each phrase in `text`, and count its spelling in `spellings`.

    A phrase is a sequence of terms separated only by connector words. Longer and earlier phrases are more
    prominent.
    """
    prominences: dict[PhraseKey, float] = {}
    for run in _iter_term_runs(text):
        for first, (_, start, _) in enumerate(run):
            for last in range(first, min(first + MAX_PHRASE_TERMS, len(run))):
                key = tuple(term for term, _, _ in run[first : last + 1])
                spelling = text[start : run[last][2]]
                if (
                    key not in prominences
                    and _is_valid_phrase(key)
                    and (len(key) > 1 or spelling.lower() in nouns)
                ):
                    prominences[key] = (0.6 + 0.4 * len(key)) * (1 + 6 * math.exp(-start / 100))
                    spellings[key][spelling] += 1
    return prominences


def _extract_heading(case: Case, spellings: dict[PhraseKey, Counter[str]]) -> dict[PhraseKey, float]:
    """Return the infraction's heading as a prominent phrase, if it is usable as one.

    A heading is a label that a person has already written.
    """
    heading = anonymize_text(case.title, case.parties)
    if case.title == case.document_title or not _ONLY_WORDS.fullmatch(heading):
        return {}
    if len(key := tuple(extract_terms(heading))) < 2:
        return {}
    spellings[key][heading] += 1
    return {key: HEADING_PROMINENCE}


def _iter_term_runs(text: str) -> Iterator[list[tuple[str, int, int]]]:
    """Yield each sequence of terms that only connector words separate, with their offsets."""
    run: list[tuple[str, int, int]] = []
    rules = load_rules("groups")["phrases"]
    verb_suffixes, modal_verbs = tuple(rules["verb_endings"]), frozenset(rules["modal_verbs"])
    for word in WORD.finditer(text):
        term = to_term(word[0])
        if term is None or term.isdigit() or len(word[0]) < 3 or term in load_rule_terms("never"):
            continue
        if word[0].lower().endswith(verb_suffixes) or word[0].lower() in modal_verbs:
            continue
        if run and not _compile_connector_pattern().fullmatch(text, run[-1][2], word.start()):
            yield run
            run = []
        run.append((term, *word.span()))
    yield run


def _is_valid_phrase(key: PhraseKey) -> bool:
    has_subject = any(map(is_subject_term, key))
    return key[-1] not in load_rule_terms("never_last") and len(set(key)) == len(key) and has_subject


def _find_acronyms(texts: Iterable[str]) -> set[str]:
    """Return the acronyms in `texts`.

    Titles and headnotes capitalize any word, but an acronym is in capitals even after a lower-case word.
    """
    joined_text = "\n".join(texts)
    words = set(WORD.findall(joined_text))
    return {word for word in _CAPITALS_IN_A_SENTENCE.findall(joined_text) if word.lower() not in words}


def _choose_spelling(counts: Counter[str], acronyms: set[str]) -> str:
    top_spelling = Counter(spelling.lower() for spelling in counts.elements()).most_common(1)[0][0]
    return " ".join(word.upper() if word.upper() in acronyms else word for word in top_spelling.split())


@cache_per_rules()
def _compile_connector_pattern() -> re.Pattern[str]:
    links = "|".join(map(re.escape, load_rules("groups")["phrases"]["links"]))
    return re.compile(rf"-|(?:-| +)(?:(?:{links})(?:-| +)){{0,2}}", re.IGNORECASE)
