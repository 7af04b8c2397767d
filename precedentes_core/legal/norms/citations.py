"""Links provisions to their norms, whichever comes first in the text."""

import re
from dataclasses import dataclass, field

from precedentes_core.legal.norms import provisions
from precedentes_core.legal.norms.catalogue import load_norm_catalog
from precedentes_core.legal.norms.mentions import Mention, build_mention_opening_pattern, read_mentions
from precedentes_core.legal.norms.norm import UNKNOWN, Level, Norm, ProvisionPath
from precedentes_core.legal.norms.provisions import ProvisionList, read_provisions
from precedentes_core.legal.phrases import to_phrase_key
from precedentes_core.legal.prefiltered_patterns import PrefilteredPattern
from precedentes_core.legal.rule_files import cache_per_rules

_MAX_ANAPHOR_DISTANCE = 20  # citations that "da referida Resolução" may reach across
_MAX_MENTION_LENGTH = 80  # characters before its issuer
_BACK_REFERENCE = (
    r"(?:ja |supra ?|retro ?|acima )?"
    r"(?:mesm|citad|referid|mencionad|aludid|indigitad|propri|dit|precitad|sobredit)[oa]"
)
_NORM_CONNECTOR = re.compile(
    rf'{provisions.TRAILER}[ ,."-]{{0,4}}(?:(?:tod[oa]s|amb[oa]s|est[ea]s?|respectivamente),? {{1,2}})?'
    r'(?:(?P<of>d[oa]s?|n[oa](?= ))[ :"]{0,4}|(?P<this>dess[ae]|daquel[ae]|dest[ae](?= mesm)) '
    r"|a (?=resolucao|circular)|\()?"
    rf"(?P<said>{_BACK_REFERENCE} )?(?:(?:atual|vigente|revogad[oa]|entao vigente|novel) )?"
)
_ANY_NORM = r"diploma|norma|normativo|codigo|codex|estatuto|regulamento|legislacao|texto"
_ONE_KIND = r"lei(?: complementar)?|decreto(?:-lei)?|resolucao|circular|portaria|instrucao|regimento"
_ANAPHOR = re.compile(
    rf"(?:(?P<provision>artigo|dispositivo)|{_ANY_NORM}|(?P<kind>{_ONE_KIND}))\b"
    r"(?: (?:legal|normativ[oa]|processual))?"
    rf"(?P<said> (?:{_BACK_REFERENCE}|supra|acima|em (?:comento|questao|tela|referencia))\b)?"
)
_APPROVED_TEXT = re.compile(
    r"(?:regulamento|regimento|estatuto|plano|codigo|normas?|r[a-z]{2,5})\b[^;:§]{0,140}?[ ,(]{1,3}"
    r"(?:aprovad|instituid|baixad|anex)[oa] (?:pel[oa]|por meio d[oa]|ao?|d[oa]) "
)
_AFTER_NORM = re.compile(
    r'[ ,:("-]{0,4}(?:\)[ ,]{0,2})?(?:(?:que|[oa] qual),? (?:[a-z]{4,12},? )?)?'
    r"(?:(?:em especial|especialmente|notadamente),? )?(?:(?:em|n?os?) )?(?:seus? )?"
)
_RELATIVE_CLAUSE = re.compile(r", (?:que|[oa] qual) (?:regulament|alter|revog)[a-z]{1,2} [a-z ]{0,30}")
_COMBINED_WITH = re.compile(rf"[ ,]{{1,3}}(?:{provisions.TOGETHER_WITH}) (?:os? )?")
_GENITIVE = re.compile(r",? {1,2}d(?:[oa]s?|est[ae]) ")
_NEXT_ARTICLE = re.compile(r"[ ,;]{1,3}(?:(?:e|c/c) (?:d?o )?)?(?=\d)")
_SYNONYM = re.compile(r"[ ,(-]{1,4}")
_AMENDED_BY = re.compile(
    r"[ ,.…(]{1,9}(?:(?:com|na|em) (?:a |sua )?(?:nova )?)?"
    r"(?:redacao(?: (?:que lhe foi )?(?:dada|conferida|determinada))?"
    r"|(?:alterad|modificad|incluid|acrescentad|acrescid)[oa]s?) (?:pel|d)[oa]s? "
)


@dataclass(slots=True)
class ParsedCitation:
    """A norm, the provisions cited from it, and the span of the citation in the text."""

    norm: Norm
    start: int
    end: int
    paths: list[ProvisionPath] = field(default_factory=list)
    older: Norm | None = None
    only_amends: bool = False


@cache_per_rules()
def _compile_opening_pattern() -> PrefilteredPattern:
    opening = rf"(?:{build_mention_opening_pattern()}|{provisions.OPENING})(?:(?![a-z])|(?=i\d\d))"
    return PrefilteredPattern(re.compile(f"(?<![a-z]){opening}|§"), f"[^a-z](?:{opening}|(?<=§))")


def is_in_mention(text: str, folded: str, position: int) -> bool:
    """Return whether `position` is inside the name of a norm, such as "Súmula 7 do STJ"."""
    start = max(0, position - _MAX_MENTION_LENGTH)
    nearby = _compile_opening_pattern().pattern.finditer(folded, start, position)
    mentions = (mention for opening in nearby for mention in read_mentions(text, folded, opening.start()))
    return any(mention.start <= position < mention.end for mention in mentions)


class CitationParser:
    """A single-pass parser of the citations in one text."""

    def __init__(self, text: str, folded: str) -> None:
        self.text, self.folded = text, folded
        self.found: list[ParsedCitation] = []

    def parse_citations(self) -> list[ParsedCitation]:
        position = 0
        while opening := _compile_opening_pattern().search(self.folded, position):
            start = opening.start()
            position = self._parse_from_provision(start) or self._parse_from_norm(start) or opening.end()
        return self.found

    def _parse_from_norm(self, start: int) -> int | None:
        mentions = read_mentions(self.text, self.folded, start)
        for mention in mentions:
            self._add_citation(mention, mention.start, list(mention.items))
        return mentions[-1].end if mentions else None

    def _parse_from_provision(self, start: int) -> int | None:
        if not (provision_list := read_provisions(self.text, self.folded, start)):
            return None
        mentions, is_linked = self._find_following_norm(provision_list)
        bare_norm_before = self._follows_last_citation(_AFTER_NORM, start) and not self.found[-1].paths
        if bare_norm_before and provision_list.paths[0][0][0] <= Level.art:
            # "Circular 364/08, art. 2º c/c art. 88 do DL 73/66"
            if is_linked and provision_list.last_article:
                provision_list = (
                    read_provisions(self.text, self.folded, start, stop=provision_list.last_article)
                    or provision_list
                )
                is_linked = False
            if not is_linked and not _GENITIVE.match(self.folded, provision_list.end):
                self._attach_to_preceding_norm(provision_list, start)
                return provision_list.end
        if mentions:
            return self._attach_to_following_norm(provision_list, start, mentions)
        if self._follows_last_citation(_COMBINED_WITH, start) and not _GENITIVE.match(
            self.folded, provision_list.end
        ):
            last = self.found[-1]
            self.found.append(
                ParsedCitation(last.norm, start, provision_list.end, provision_list.paths, last.older)
            )
        return provision_list.end

    def _attach_to_preceding_norm(self, provision_list: ProvisionList, start: int) -> None:
        """Attach `provision_list` to the preceding norm, skipping one inside a relative clause.

        In "Decreto X, que regulamenta a Lei Y, em especial seu art. 1º", the article is the decree's.
        """
        last, main = self.found[-1], self.found[-2:][0]
        possessive = "seu" in self.folded[last.end : start]
        if possessive and main is not last and _RELATIVE_CLAUSE.fullmatch(self.folded, main.end, last.start):
            self.found.append(
                ParsedCitation(main.norm, start, provision_list.end, provision_list.paths, main.older)
            )
        else:
            last.paths, last.end = provision_list.paths, provision_list.end

    def _attach_to_following_norm(
        self, provision_list: ProvisionList, start: int, mentions: list[Mention]
    ) -> int:
        """Attach `provision_list` to the first of `mentions`, and return the end offset.

        Parsing continues through "arts. 5º da CF e 832 da CLT", where "arts." is written once.
        """
        while True:
            first = mentions[0]
            self._add_citation(
                first,
                start,
                [
                    (*parent_path, *path)
                    for parent_path in first.items or [()]
                    for path in provision_list.paths
                ],
            )
            for mention in mentions[1:]:
                self._add_citation(mention, mention.start, list(mention.items))
            end = mentions[-1].end
            if not (connector := _NEXT_ARTICLE.match(self.folded, end)):
                return end
            start = connector.end()
            if not (following := read_provisions(self.text, self.folded, start, default_level=Level.art)):
                return end
            provision_list, (mentions, _) = following, self._find_following_norm(following)
            if not mentions:
                return end

    def _find_following_norm(self, provision_list: ProvisionList) -> tuple[list[Mention], bool]:
        """Return the mentions that follow `provision_list`, and whether "do" or "da" links them to it."""
        connector = _NORM_CONNECTOR.match(self.folded, provision_list.end)
        assert connector  # every part of the pattern is optional
        start, is_linked = connector.end(), bool(connector["of"] or connector["this"])
        if not is_linked and "." in connector[0].replace("ss.", ""):
            return [], False  # the sentence has ended
        mentions = read_mentions(self.text, self.folded, start, expected=True)
        if is_linked and not (mentions and mentions[0].norm.number):
            mentions = self._find_approving_act(start, mentions) or mentions
        return mentions or self._resolve_anaphor(connector, provision_list), is_linked

    def _find_approving_act(self, start: int, approved: list[Mention]) -> list[Mention]:
        """Return the act that approved the text named at `start`, under which its articles are cited.

        An example is the resolution in "Regulamento X, aprovado pela Resolução 477".
        """
        if not (title := _APPROVED_TEXT.match(self.folded, start)):
            return []
        acts = read_mentions(self.text, self.folded, title.end(), expected=True)[:1]
        if acts and approved and acts[0].norm.authority == UNKNOWN:
            kind = load_norm_catalog().kinds[acts[0].norm.kind]
            if not kind.is_government_issued:
                return [acts[0]._replace(norm=acts[0].norm._replace(authority=approved[0].norm.authority))]
        return acts

    def _resolve_anaphor(self, connector: re.Match[str], provision_list: ProvisionList) -> list[Mention]:
        """Return the earlier norm that a phrase such as "do mesmo diploma" refers to.

        Other examples are "da citada Resolução" and "do referido artigo".
        """
        noun = _ANAPHOR.match(self.folded, connector.end())
        if not noun or not (connector["said"] or connector["this"] or noun["said"]):
            return []
        for earlier in reversed(self.found[-_MAX_ANAPHOR_DISTANCE:]):
            kind = load_norm_catalog().kinds[earlier.norm.kind]
            if earlier.only_amends or kind.category == "digest":
                continue
            if noun["kind"] and not kind.slug.startswith(to_phrase_key(noun["kind"]).replace(" ", ".")):
                continue
            parent_path: tuple[ProvisionPath, ...] = ()
            if noun["provision"] and earlier.paths and provision_list.paths[0][0][0] > Level.art:
                parent_path = (tuple(step for step in earlier.paths[-1] if step[0] <= Level.art),)
            return [Mention(earlier.norm, connector.end(), noun.end(), parent_path, earlier.older)]
        return []

    def _add_citation(self, mention: Mention, start: int, paths: list[ProvisionPath]) -> None:
        if not paths and self._follows_last_citation(_SYNONYM, start):
            last = self.found[-1]
            meanings = (last.norm, last.older or last.norm)
            if any(_is_same_norm(meaning, mention.norm) for meaning in meanings):  # "Lei 8.078/90 (CDC)"
                last.norm, last.end, last.older = mention.norm, mention.end, None
                return
        amends = self._follows_last_citation(_AMENDED_BY, start)
        self.found.append(ParsedCitation(mention.norm, start, mention.end, paths, mention.older, amends))

    def _follows_last_citation(self, connector: re.Pattern[str], start: int) -> bool:
        """Return whether `connector` matches all the text between the last citation and `start`."""
        return bool(self.found and connector.fullmatch(self.folded, self.found[-1].end, start))


def _is_same_norm(one: Norm, other: Norm) -> bool:
    return one.kind == other.kind and one.number == other.number and one.year in (other.year, None)
