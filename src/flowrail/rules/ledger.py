"""What one agent has been selected for, and what it has been sent."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple, TypedDict

from flowrail.events import Agent
from flowrail.phase import Phase
from flowrail.rules.catalog import Catalog
from flowrail.rules.pieces import BLOCK_SIZE, first_pieces, further_pieces, in_blocks, size
from flowrail.rules.rendering import block
from flowrail.rules.rule import Rule
from flowrail.rules.selection import Selection, is_guess
from flowrail.text import bytes_in

SEPARATOR = "\n\n"
# Two of these fit in one reply, so that a guess never keeps another from the first answer.
EXCERPT_SIZE = 4_300


class Block(NamedTuple):
    rule: Rule
    text: str
    is_continued: bool


class Delivery(TypedDict):
    version: str
    pieces: list[int]
    waiting: list[list[int]]
    at: float
    turn: str


@dataclass
class Ledger:
    selected: Selection = field(default_factory=dict)
    sent: dict[str, Delivery] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """Sent during the present batch of tool calls, which the model chose before reading them."""
    refused: list[str] = field(default_factory=list)
    """Fingerprints of the writes that were held back in the present batch."""
    about: str = ""
    """The latest prompt or brief, by which the sections of a long rule are chosen."""
    spent: int = 0
    """Characters of dynamic rules in the present turn."""
    pointed: list[str] = field(default_factory=list)
    """Rules that it has only been told of."""
    activity: list[str] = field(default_factory=list)
    turns: dict[str, bool] = field(default_factory=dict)
    """The prompts' ids, oldest first, and whether each has been found in the transcript."""

    def due(self, catalog: Catalog, agent: Agent, phase: Phase) -> list[Rule]:
        """What the agent still needs: always-on rules, then the most specific picks."""
        picked = filterfalse(self.has_sent, filter(None, map(catalog.named, self.selected)))
        dynamic = [rule for rule in picked if not rule.always]
        dynamic.sort(key=lambda rule: -self.selected[rule.name]["specificity"])
        wanted = [*filterfalse(self.has_sent, catalog.always), *dynamic]
        return [rule for rule in wanted if rule.is_for(agent, phase)]

    def has_sent(self, rule: Rule) -> bool:
        return (delivery := self._delivery(rule)) is not None and not delivery["waiting"]

    def has_read(self, rule: Rule) -> bool:
        return self.has_sent(rule) and rule.name not in self.unread

    def why(self, rule: Rule) -> str:
        return self.selected[rule.name]["why"] if rule.name in self.selected else ""

    def send(
        self,
        rules: Iterable[Rule],
        room: int,
        now: float,
        budget: float = math.inf,
        byte_room: float = math.inf,
    ) -> list[Block]:
        """The blocks that fit in both rooms. Only they are recorded; the rest stays due."""
        blocks = []
        turn = next(reversed(self.turns), "")
        for rule in rules:
            # A write that was held back waits for the rest of its rules.
            is_exempt = rule.always or bool(self.refused and rule.name in self.unread)
            if not is_exempt and (self.spent >= budget or room < min(len(rule.body), 1000)):
                continue
            known = self._delivery(rule)
            pieces, waiting = (
                (known["pieces"], known["waiting"]) if known else ([], self._plan(rule))
            )
            while waiting and (is_exempt or self.spent < budget):
                text = block(rule, waiting[0], pieces, not pieces and rule.name in self.sent)
                if (needed := size(text) + len(SEPARATOR)) > room or bytes_in(text) > byte_room:
                    break
                room, byte_room = room - needed, byte_room - bytes_in(text)
                self.spent += 0 if rule.always else needed
                blocks.append(Block(rule, text, bool(pieces)))
                pieces, waiting = pieces + waiting[0], waiting[1:]
                self.sent[rule.name] = Delivery(
                    version=rule.version, pieces=pieces, waiting=waiting, at=now, turn=turn
                )
                self.unread.append(rule.name)
        return blocks

    def revisit(self, rule: Rule) -> None:
        """A rule that was sent in part may have other sections for the work at hand."""
        delivery = self._delivery(rule)
        if delivery and not delivery["waiting"] and len(rule.body) > EXCERPT_SIZE:
            more = further_pieces(rule.body, self.about, EXCERPT_SIZE, delivery["pieces"])
            delivery["waiting"] = [more] if more else []

    def begin_turn(self, about: str) -> None:
        self.about, self.spent = about, 0

    def mark_read(self) -> None:
        self.unread, self.refused = [], []

    def forget_sent(self) -> None:
        self.sent, self.pointed, self.spent = {}, [], 0
        self.mark_read()

    def forget_turns(self, undone: set[str]) -> None:
        self.sent = {name: sent for name, sent in self.sent.items() if sent["turn"] not in undone}
        self.turns = {turn: found for turn, found in self.turns.items() if turn not in undone}
        self.pointed = []

    def _delivery(self, rule: Rule) -> Delivery | None:
        delivery = self.sent.get(rule.name)
        return delivery if delivery and delivery["version"] == rule.version else None

    def _plan(self, rule: Rule) -> list[list[int]]:
        """What a team wrote for Flow, and a signal of theirs selected, arrives whole in the end."""
        pick = self.selected.get(rule.name)
        is_guessed = pick is not None and is_guess(pick)
        room = EXCERPT_SIZE if is_guessed else BLOCK_SIZE
        if rule.always or size(rule.body) <= room:
            return in_blocks(rule.body)
        first = first_pieces(rule.body, f"{self.about} {self.why(rule)}", room)
        return [first] if is_guessed or rule.is_foreign else [first, *in_blocks(rule.body, first)]
