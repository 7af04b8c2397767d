"""Identification of the body and the chamber that issued a ruling."""

import re
from collections.abc import Iterator

from indexer.ruling_record.view import RulingView, get_pattern
from indexer.structure.parties import get_label_pattern
from precedentes_core.formats.folding import fold_text
from precedentes_core.formats.letter_case import to_title_case
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_MAX_LETTERHEAD_LENGTH = 120
_LETTERHEAD_LINE_COUNT = 12
_DECIDER_LENGTH = 700  # leading characters of the operative part, in which the deciding body is named
_ADDRESSEE_LENGTH = 40  # characters searched before a cue for `courts.addressees`
_MIN_PARTIAL_NAME_WORDS = 3
_PREPOSITION = re.compile(r" (?:d[aeo]s?|e)(?= )")
_PROPER_NAME = re.compile(r"[A-ZÀ-Ú][\w-]+(?: (?:(?:d[aeo]s?|e) )?[A-ZÀ-Ú][\w-]+){1,11}")
_CNJ_COURT = re.compile(r"\d{7}-\d\d\.\d{4}\.(\d)\.(\d\d)\.\d{4}")


def find_court(view: RulingView) -> str | None:
    """Return the acronym of the body that the ruling names as its author, or its name if it has none."""
    positions = list(_iter_author_positions(view))
    listed = (match_body(folded, position) for _, folded, position in positions)
    unlisted = (_match_unlisted_body(*position) for position in positions)
    return next(filter(None, listed), None) or next(filter(None, unlisted), None)


def infer_court(view: RulingView, process_number: str | None) -> str | None:
    """Return the body that uses the format of `process_number`, or the wording in `view`."""
    rules = load_rules("ruling_record")["courts"]
    number = fold_text(process_number or "")
    if cnj := _CNJ_COURT.fullmatch(number):
        # A higher court keeps the number of the court of origin.
        if get_pattern("courts.higher_judges").search(
            view.folded, view.operative_start, view.operative_start + 60
        ):
            return None
        branch, region = rules["cnj_branches"].get(cnj[1]), int(cnj[2])
        if branch in rules["by_state"] and 0 < region <= len(rules["cnj_states"]):
            return _qualify_by_state(branch, rules["cnj_states"][region - 1])
        return f"{branch}{region}" if branch in rules["by_region"] and region else None
    for court in rules["numbers"]:
        if get_pattern(f"courts.numbers.{court}").match(number):
            return str(court)
    return next((c for c in rules["wording"] if get_pattern(f"courts.wording.{c}").search(view.folded)), None)


def match_body(folded: str, position: int) -> str | None:
    """Return the acronym of the court or agency at `position`, with its state or region: "TCE-AC", "TRT4"."""
    match = _compile_body_pattern().match(folded, position)
    if match is None:
        return None
    acronyms, rules = _load_acronyms(), load_rules("ruling_record")["courts"]
    acronym = acronyms[" ".join(match["body"].split())]
    if acronym in rules["by_region"] and (region := match["region"] or match["short_region"]):
        return f"{acronym}{int(region)}"
    if acronym in rules["by_state"] and (state := match["state"] or match["short_state"]):
        return _qualify_by_state(acronym, _load_states()[" ".join(state.split())])
    return acronym


def find_chamber(view: RulingView) -> str | None:
    """Return the chamber from a line of the heading, or from the subject of the operative part."""
    rules = load_rules("ruling_record")["chambers"]
    chamber = rf"(?P<chamber>(?:(?P<ordinal>\d\d?\.? ?[ªa°º]|{'|'.join(rules['ordinals'])}) )?{{}})\b"
    line_pattern = get_pattern(
        "chambers.names", rf"(?:\(|orgao(?: julgador)? ?: ?|acordao.{{0,30}}?[-–/] ?(?:tcu [-–] )?)?{chamber}"
    )
    matches = [
        match
        for index, match in view.match_lines(line_pattern, view.front_lines)
        if view.front_lines[index].end - match.end() < 50
        and view.get_role(match.start()) in ("heading", None)
    ]
    subject_pattern = get_pattern(
        "chambers.names", rf"\b(?:d[ao]|integram a|em sessao) (?:egregia |e\. )?{chamber}"
    )
    match = next(iter(matches), None) or subject_pattern.search(
        view.folded, view.operative_start, view.operative_start + 200
    )
    if match is None:
        return None
    name = view.text[match.end("ordinal") + 1 if match["ordinal"] else match.start("chamber") : match.end()]
    name = name if "-" in name else to_title_case(name)
    if ordinal := match["ordinal"]:
        return f"{int(re.sub(r'[^0-9]', '', ordinal) or rules['ordinals'].index(ordinal) + 1)}ª {name}"
    return None if fold_text(name) in rules["need_ordinal"] else name


def _iter_author_positions(view: RulingView) -> Iterator[tuple[str, str, int]]:
    """Yield the text, folded text and offset of each position that may name the author, best first."""
    for start, end in view.get_spans("operative")[:1]:
        addressee_pattern = get_pattern("courts.addressees", r"\b{} (?:demais |entao |ex-)?$")
        for cue in get_pattern("courts.deciders", r"\b{}").finditer(
            view.folded, start, min(end, start + _DECIDER_LENGTH)
        ):
            if not addressee_pattern.search(view.folded, cue.start() - _ADDRESSEE_LENGTH, cue.start()):
                yield view.text, view.folded, cue.end()
    for _, label in view.match_lines(get_pattern("courts.labels"), view.front_lines):
        yield view.text, view.folded, label.end()
    heading_lines = (line.text for line in view.front_lines[:_LETTERHEAD_LINE_COUNT])
    for line in (*view.margins[:_LETTERHEAD_LINE_COUNT], *heading_lines):
        if get_label_pattern().match(folded := fold_text(line)):
            break
        if len(line) <= _MAX_LETTERHEAD_LENGTH and " " in line and not line[0].islower():
            prefix = get_pattern("courts.letterhead_prefixes", "{}*").match(folded)
            yield line, folded, prefix.end() if prefix else 0


def _match_unlisted_body(text: str, folded: str, position: int) -> str | None:
    """Return the name of the body at `position`, or the acronym of the one listed body that it shortens."""
    name = _PROPER_NAME.match(text, position)
    if name is None or not get_pattern("courts.kinds", r"{}\b").match(folded, position):
        return None
    if get_pattern("courts.not_courts", r"{}\b").match(folded, position):
        return None
    if acronyms := _find_acronyms_by_prefix(fold_text(name[0])):
        is_specific = len(acronyms) == 1 and len(name[0].split()) >= _MIN_PARTIAL_NAME_WORDS
        return acronyms.pop() if is_specific else None
    return to_title_case(name[0])


def _find_acronyms_by_prefix(folded_prefix: str) -> set[str]:
    """Return the acronyms of the listed names that start with `folded_prefix`, ignoring prepositions."""
    prefix = _PREPOSITION.sub("", folded_prefix)
    return {
        acronym for name, acronym in _load_acronyms().items() if _PREPOSITION.sub("", name).startswith(prefix)
    }


def _qualify_by_state(acronym: str, state: str) -> str:
    if acronym == "TJ":
        return "TJDFT" if state == "DF" else f"TJ{state}"
    return f"{acronym}-{state}"


@cache_per_rules()
def _load_acronyms() -> dict[str, str]:
    """Return the acronym for each folded name and acronym in `bodies.toml`."""
    rules = load_rules("bodies")
    bodies = rules["courts"] | rules["agencies"]
    excluded = load_rules("ruling_record")["courts"]["not_authors"]
    return {
        fold_text(name): acronym
        for acronym, names in bodies.items()
        if acronym not in excluded
        for name in (acronym, *names)
    }


@cache_per_rules()
def _load_states() -> dict[str, str]:
    states = load_rules("bodies")["states"]
    return {fold_text(name): code for code, state in states.items() for name in (code, state)}


@cache_per_rules()
def _compile_body_pattern() -> re.Pattern[str]:
    bodies, states = (
        "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True)).replace(r"\ ", r"\s+")
        for names in (_load_acronyms(), _load_states())
    )
    return re.compile(
        rf"(?P<body>{bodies})(?:\s+d[aeo]\s+(?:estado\s+d[aeo]\s+)?(?P<state>{states})"
        rf"|\s+da\s+(?P<region>\d\d?)[ºª°a.]{{0,2}}\s+regiao|[/-]?(?P<short_state>{states})|-?(?P<short_region>\d\d?))?\b"
    )
