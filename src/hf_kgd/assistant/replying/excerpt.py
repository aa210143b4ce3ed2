"""The sentences that a reply quotes: enough of them to stand alone, and no more."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...documents.outline import Node
from ...documents.scripts import COLONS, QUESTION_MARKS, STOPS, rough_words
from ...models.skt.words import POINTS_BACK
from ..indexing.entries import Entry
from .section import Section, length

MAX_LENGTH = 4000  # characters. A longer list or listing is quoted in part, and the reply says so.
MAX_SOURCE_LENGTH = 700
_SHORT_BLOCK, _FRAGMENT = 300, 100  # characters
_FEWEST_WORDS = 3  # of a sentence that says something by itself, as "Yes." does not
_MOST_SENTENCES = 4  # of one paragraph, before its context is added
_WORTH_QUOTING = 0.08  # the least share of its passage's probability for which a neighbour is quoted too

_ANNOUNCES = re.compile(r"[:\uff1a]$|\b(?:following|follows|below|these steps)\b", re.IGNORECASE)
_NEEDS_ALL = re.compile(r"\b(?:all|both|each) of\b|\b(?:if|provided|unless)\b", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"(?:but|however|except|unless|provided|only if|this (?:does not|only|applies))\b", re.IGNORECASE
)
_CONTINUES = re.compile(r"(?:then|otherwise|instead|if (?:so|not)|in (?:that|this) case)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    entry: Entry
    chosen: Node
    nodes: tuple[Node, ...]  # in the document's order
    shown: Collection[int]  # the numbers of the first passage's sentences
    headings: tuple[str, ...]  # those that it cannot be understood without
    goes_on: bool  # whether its list or code is too long to be quoted whole

    @property
    def runs(self) -> list[list[Node]]:
        """Stretches of consecutive sentences. The first holds the chosen one, and lies within the first passage."""
        own = {node.number: node for node in self.nodes if node.number in self.shown}
        first = [self.chosen]
        for step in (1, -1):
            number = self.chosen.number + step
            while number in own and length([*first, own[number]]) <= MAX_SOURCE_LENGTH:
                first.append(own[number])
                number += step
        others: list[list[Node]] = []
        for node in (node for node in self.nodes if node not in first):
            if others and others[-1][-1].number == node.number - 1:
                others[-1].append(node)
            else:
                others.append([node])
        return [sorted(first, key=lambda node: node.number), *others]


def excerpt_around(
    section: Section, chosen: Node, probabilities: Mapping[int, float], how_to: bool = False, looks_back: bool = True
) -> Excerpt:
    """`probabilities` has each sentence of the passage, by number. A user who reads on needs no look back."""
    total = sum(probabilities.values()) or 1.0
    shares = {number: probability / total for number, probability in probabilities.items()}
    core = _likeliest_run(section, chosen, shares)
    core = [*(_antecedents(section, core[0]) if looks_back else ()), *core, *_sequel(section, core[-1], how_to)]
    wanted = {*core, *_whole_list(section, chosen, shares, how_to)}
    for node in core:
        wanted.update(section.under(node) if _introduces(section, node, how_to) else ())
    last = max(wanted, key=lambda node: node.number)
    wanted.update(_sequel(section, last, how_to=False) if last.in_list else ())

    kept = _nearest(wanted, chosen)
    lead_ins = {lead_in for node in kept for lead_in in section.lead_ins(node)} - kept
    nodes = sorted(kept.union(*(_whole_lead_in(section, own) for own in lead_ins)), key=lambda node: node.number)
    goes_on = kept != wanted or section.may_go_on(kept)
    return Excerpt(section.entry, chosen, tuple(nodes), {*probabilities}, _headings(section, nodes), goes_on)


def _likeliest_run(section: Section, chosen: Node, shares: Mapping[int, float]) -> list[Node]:
    """The chosen sentence, and those of its neighbours that may as well hold the answer."""
    block = section.block(chosen)
    if chosen.sentence.kind == "code" or (chosen.in_list and length(block) <= _SHORT_BLOCK):
        return block
    place = block.index(chosen)
    runs = (
        block[first : last + 1]
        for first in range(max(place - _MOST_SENTENCES + 1, 0), place + 1)
        for last in range(place, min(first + _MOST_SENTENCES, len(block)))
    )
    return max(
        (run for run in runs if len(run) == 1 or length(run) <= MAX_SOURCE_LENGTH),
        key=lambda run: sum(shares.get(node.number, 0.0) - _WORTH_QUOTING for node in run),
    )


def _antecedents(section: Section, first: Node) -> list[Node]:
    """What "it" or "then" refers to, a FAQ's question, a long sentence's start, and an item's first sentence."""
    found, plain = [], first.sentence.plain
    if (before := section.at(first.number - 1)) and first.sentence.kind == before.sentence.kind == "prose":
        points_back = POINTS_BACK.match(plain) and before.block == first.block
        if _asks(before) or points_back or _QUALIFIES.match(plain) or _CONTINUES.match(plain):
            found.append(before)
        if points_back:  # The sentence before may say "it" too.
            earlier = [node for node in section.block(first) if node.number < first.number]
            found += [node for node in earlier if not POINTS_BACK.match(node.sentence.plain)][-1:]
    while (before := section.at(first.number - 1)) and _is_cut(before, first):
        found.append(first := before)
    return [*found, *section.block(first)[:1]] if first.in_list else found


def _sequel(section: Section, last: Node, how_to: bool) -> list[Node]:
    """A FAQ's answer, the reason for a bare "No.", an exception, a long sentence's end, or the way to a command."""
    rest = [node for node in section.block(last) if node.number > last.number]
    if how_to and rest and length(rest) <= _SHORT_BLOCK and _introduces(section, rest[-1], how_to):
        return rest
    found: list[Node] = []
    while (after := section.at(last.number + 1)) and after.sentence.kind == "prose" and len(found) < _MOST_SENTENCES:
        is_bare = len(rough_words(last.sentence.plain)) < _FEWEST_WORDS and after.block == last.block
        adds = (is_bare or _QUALIFIES.match(after.sentence.plain)) and not _asks(after)
        if not (_asks(last) or _is_cut(last, after) or adds):
            break
        found.append(last := after)
    return found


def _introduces(section: Section, node: Node, how_to: bool) -> bool:
    """Whether the sentence says little without what stands under it."""
    under = section.at(node.number + 1)
    if under is None or under.lead_in != node.number:
        return False
    is_whole = node.sentence.plain.endswith(STOPS) and not _asks(node) and not _ANNOUNCES.search(node.sentence.plain)
    return not is_whole or under.sentence.kind == "code" or (how_to and under.in_list)


def _whole_list(section: Section, chosen: Node, shares: Mapping[int, float], how_to: bool) -> list[Node]:
    """One step or one condition is no answer without the others. Nor is one item, if several are as likely."""
    items = [node for node in (chosen, *section.lead_ins(chosen)) if node.in_list]
    if how_to and not items:  # A remark between two steps belongs to them.
        before, after = (section.at(section.block(chosen)[end].number + step) for end, step in ((0, -1), (-1, 1)))
        items = [before] if before and after and before.is_step and before.list_start == after.list_start else []
    for item in items:
        nodes, lead_in = section.whole_list(item), "".join(own.sentence.plain for own in section.lead_ins(item)[:1])
        likely = {node.block for node in nodes if shares.get(node.number, 0.0) >= _WORTH_QUOTING}
        is_procedure = how_to and (item.is_step or lead_in.startswith("To "))
        if is_procedure or (length(nodes) <= MAX_SOURCE_LENGTH and (len(likely) > 2 or _NEEDS_ALL.search(lead_in))):
            return nodes
    return []


def _whole_lead_in(section: Section, lead_in: Node) -> list[Node]:
    """Without a colon, the sentence that governs may be any of its paragraph's."""
    block = section.block(lead_in)
    if lead_in.sentence.plain.endswith(COLONS):
        return [*_antecedents(section, lead_in), lead_in]
    under = section.at(lead_in.number + 1)
    if under and under.sentence.kind == "row" and length(block) > _SHORT_BLOCK:  # A row has its columns' names.
        return [node for node in block if _ANNOUNCES.search(node.sentence.plain)]
    return block if length(block) <= _SHORT_BLOCK else [block[0], *block[-2:]]


def _headings(section: Section, nodes: Sequence[Node]) -> tuple[str, ...]:
    """An item or a lone phrase may be a thing that its heading forbids, and a "No." may answer a heading's question."""
    headings, first = section.entry.passage.headings, nodes[0]
    if first.sentence.kind == "heading":
        return headings[-3:-1]
    if any(node.in_list or node.sentence.kind == "row" for node in nodes) or first.sentence.kind == "code":
        return headings[-3:]
    is_fragment = section.block(first) == [first] and len(first.sentence.plain) < _FRAGMENT
    answers_heading = section.at(first.number - 1) is None and "".join(headings).endswith(QUESTION_MARKS + COLONS)
    return headings[-1:] if is_fragment or answers_heading else ()


def _asks(node: Node) -> bool:
    return node.sentence.plain.endswith(QUESTION_MARKS)


def _is_cut(node: Node, after: Node) -> bool:
    """Whether the two are parts of one sentence that was too long to be read whole."""
    plain = node.sentence.plain
    return node.block == after.block and len(plain) > 200 and not plain.endswith((*STOPS, *"\"')\u201d\u00bb\u300d"))


def _nearest(nodes: set[Node], chosen: Node) -> set[Node]:
    """As many as fit."""
    kept, size = set[Node](), 0
    for node in sorted(nodes, key=lambda node: (abs(node.number - chosen.number), node.number)):
        if (size := size + len(node.sentence.plain) + 10) > MAX_LENGTH:
            break
        kept.add(node)
    return kept
