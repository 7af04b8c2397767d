"""The syntax tree of a search expression.

Each node builds its OpenSearch query and finds its own matches in a text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from operator import attrgetter
from typing import NamedTuple

from precedentes_core.domain.documents import SectionRole
from precedentes_core.formats.folding import fold_text
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_any_of

MAX_PREFIX_EXPANSIONS = 1024  # Lucene's maximum for an interval query

# Approximates OpenSearch's `standard` tokenizer (UAX #29): "8.666" and "d'água" are one token each.
_TOKEN = re.compile(r"\w+(?:(?:(?<=\d)[.,;](?=\d)|(?<=[^\W\d])[.:'’](?=[^\W\d]))\w+)*")


class OperandMatch(NamedTuple):
    """One occurrence of an operand, from token index `first` to token index `last`."""

    first: int
    last: int
    spans: tuple[tuple[int, int], ...]  # character offsets of the matched words, ascending
    operand: Node


class TokenizedText:
    """The folded tokens of a text, with their character spans and an index of their positions.

    With `root`, the tokens that cannot affect its matches are left out.
    """

    def __init__(self, text: str, root: Node | None = None) -> None:
        folded = fold_text(text)
        tokens = _find_nearby_tokens(folded, root) if root else list(_TOKEN.finditer(folded))
        self.words = [token[0] for token in tokens]
        self.spans = [token.span() for token in tokens]
        self.positions: dict[str, list[int]] = {}
        for index, word in enumerate(self.words):
            self.positions.setdefault(word, []).append(index)

    def build_match(self, first: int, last: int, operand: Node) -> OperandMatch:
        return OperandMatch(first, last, tuple(self.spans[first : last + 1]), operand)


@dataclass(frozen=True, slots=True)
class Phrase:
    """Consecutive words, exactly as `text` spells them."""

    text: str

    def build_query(self, field: str) -> Json:
        return {"match_phrase": {field: self.text}}

    def build_interval(self) -> Json:
        return {"match": {"query": self.text, "mode": "ordered", "max_gaps": 0}}

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        words = TokenizedText(self.text).words
        return [
            text.build_match(first, first + len(words) - 1, self)
            for first in (text.positions.get(words[0], ()) if words else ())
            if text.words[first : first + len(words)] == words
        ]


@dataclass(frozen=True, slots=True)
class Word:
    """One token, in any of its folded `forms`."""

    forms: tuple[str, ...]

    def build_query(self, field: str) -> Json:
        return {"match": {field: " ".join(self.forms)}}

    def build_interval(self) -> Json:
        return {"any_of": {"intervals": [{"match": {"query": form}} for form in self.forms]}}

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        indexes = [index for form in self.forms for index in text.positions.get(form, ())]
        return [text.build_match(index, index, self) for index in indexes]


@dataclass(frozen=True, slots=True)
class Prefix:
    """Any token that starts with `prefix`."""

    prefix: str

    def build_query(self, field: str) -> Json:
        return {"prefix": {field: self.prefix}}

    def build_interval(self) -> Json:
        """Return a `wildcard` interval query for the prefix.

        The `prefix` interval has a fixed limit of 128 expansions; `wildcard` accepts a higher one.
        """
        return {"wildcard": {"pattern": f"{self.prefix}*", "max_expansions": MAX_PREFIX_EXPANSIONS}}

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        return [
            text.build_match(index, index, self)
            for word, indexes in text.positions.items()
            if word.startswith(self.prefix)
            for index in indexes
        ]


@dataclass(frozen=True, slots=True)
class Proximity:
    """Two operands with at most `max_gaps` tokens between them."""

    left: Node
    right: Node
    max_gaps: int
    ordered: bool

    def build_query(self, field: str) -> Json:
        return {"intervals": {field: self.build_interval()}}

    def build_interval(self) -> Json:
        intervals = [self.left.build_interval(), self.right.build_interval()]
        return {"all_of": {"intervals": intervals, "ordered": self.ordered, "max_gaps": self.max_gaps}}

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        left, right = self.left.find_matches(text), self.right.find_matches(text)
        return self._join_matches(left, right) + ([] if self.ordered else self._join_matches(right, left))

    def _join_matches(
        self, leading: Sequence[OperandMatch], trailing: Sequence[OperandMatch]
    ) -> list[OperandMatch]:
        """Pair each leading match with the nearest trailing one, keeping only minimal intervals."""
        trailing = sorted(trailing, key=attrgetter("first"))
        joined: dict[int, OperandMatch] = {}
        for match in sorted(leading, key=attrgetter("last")):
            start = bisect_right(trailing, match.last, key=attrgetter("first"))
            end = bisect_left(trailing, match.last + self.max_gaps + 2, key=attrgetter("first"))
            if start < end:
                nearest = trailing[start]
                joined[start] = OperandMatch(match.first, nearest.last, match.spans + nearest.spans, self)
        return list(joined.values())


@dataclass(frozen=True, slots=True)
class Disjunction:
    alternatives: tuple[Node, ...]

    def build_query(self, field: str) -> Json:
        return match_any_of(*(node.build_query(field) for node in self.alternatives))

    def build_interval(self) -> Json:
        return {"any_of": {"intervals": [node.build_interval() for node in self.alternatives]}}

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        return [match for node in self.alternatives for match in node.find_matches(text)]


@dataclass(frozen=True, slots=True)
class Conjunction:
    required: tuple[Node, ...]
    excluded: tuple[Node, ...]

    def build_query(self, field: str) -> Json:
        required, excluded = (
            [node.build_query(field) for node in nodes] for nodes in (self.required, self.excluded)
        )
        return {"bool": {"filter": required, "must_not": excluded}}

    def build_interval(self) -> Json:
        raise TypeError("A conjunction has no interval query; check `is_positional` first.")

    def find_matches(self, text: TokenizedText) -> list[OperandMatch]:
        match_lists = [node.find_matches(text) for node in self.required]
        if not all(match_lists) or any(node.find_matches(text) for node in self.excluded):
            return []
        return [match for matches in match_lists for match in matches]


type Node = Phrase | Word | Prefix | Proximity | Disjunction | Conjunction


def build_expression_clause(root: Node, sections: Sequence[SectionRole]) -> Json:
    """Return a query for the cases that match `root`, within one of `sections` if any is given."""
    fields = [f"section_text.{role}" for role in dict.fromkeys(sections)] or ["text.exact"]
    return match_any_of(*map(root.build_query, fields))


def list_leaves(node: Node) -> list[Node]:
    """Return the words, phrases and prefixes of `node` that are not excluded."""
    match node:
        case Proximity(left, right):
            return [*list_leaves(left), *list_leaves(right)]
        case Disjunction(children) | Conjunction(children):
            return [leaf for child in children for leaf in list_leaves(child)]
    return [node]


def find_highlights(root: Node, text: str) -> list[OperandMatch]:
    """Return the matches of `root` in `text`, which OpenSearch has matched.

    OpenSearch lets the operands of `prox` overlap, and tokenizes rare characters differently. When only it
    finds a match, the matches of the individual operands are returned.
    """
    tokenized = TokenizedText(text, root)
    return root.find_matches(tokenized) or Disjunction(tuple(list_leaves(root))).find_matches(tokenized)


def _find_nearby_tokens(folded: str, root: Node) -> list[re.Match[str]]:
    """Return the tokens of `folded` at which an operand of `root` may start, and those that follow each.

    Enough follow that no phrase or proximity can span a stretch that is left out.
    """
    nodes = list(_iter_nodes(root))
    phrases = [TokenizedText(node.text).words for node in nodes if isinstance(node, Phrase)]
    beginnings = [
        *(word for words in phrases for word in words[:1]),
        *(form for node in nodes if isinstance(node, Word) for form in node.forms),
        *(node.prefix for node in nodes if isinstance(node, Prefix)),
    ]
    max_gaps = max((node.max_gaps for node in nodes if isinstance(node, Proximity)), default=0)
    reach = max(map(len, phrases), default=0) + max_gaps + 1
    tokens: list[re.Match[str]] = []
    for occurrence in re.finditer("|".join(map(re.escape, beginnings)), folded):
        if len(tokens) > reach and occurrence.end() <= tokens[-reach].start():
            continue
        start, following_count = tokens[-1].end() if tokens else 0, 0
        for token in _TOKEN.finditer(folded, max(start, folded.rfind(" ", start, occurrence.start()))):
            tokens.append(token)
            following_count += token.start() >= occurrence.end()
            if following_count == reach:
                break
    return tokens


def _iter_nodes(node: Node) -> Iterator[Node]:
    yield node
    match node:
        case Proximity(left, right):
            children: Sequence[Node] = (left, right)
        case Disjunction(alternatives):
            children = alternatives
        case Conjunction(required, excluded):
            children = (*required, *excluded)
        case _:
            children = ()
    for child in children:
        yield from _iter_nodes(child)


def is_positional(node: Node) -> bool:
    """Return whether `node` can be an operand of `Proximity`."""
    if isinstance(node, Disjunction):
        return all(map(is_positional, node.alternatives))
    return not isinstance(node, Conjunction)


def count_proximity_operators(node: Node) -> int:
    match node:
        case Proximity(left, right):
            return 1 + count_proximity_operators(left) + count_proximity_operators(right)
        case Disjunction(alternatives):
            return sum(map(count_proximity_operators, alternatives))
    return 0


def count_interval_variants(node: Node) -> int:
    """Return the number of intervals that Lucene expands `node` to.

    There is one for each combination of multi-token alternatives.
    """
    match node:
        case Proximity(left, right):
            return prod(map(count_interval_variants, (left, right)))
        case Disjunction(alternatives):
            multi_token = [alternative for alternative in alternatives if not _is_single_token(alternative)]
            return sum(map(count_interval_variants, multi_token)) + (len(multi_token) < len(alternatives))
    return 1


def _is_single_token(node: Node) -> bool:
    match node:
        case Phrase(text):
            return len(TokenizedText(text).words) == 1
        case Disjunction(alternatives):
            return all(map(_is_single_token, alternatives))
    return isinstance(node, Word | Prefix)
