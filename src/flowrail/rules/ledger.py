"""What one agent has been selected for, and what it has been sent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from flowrail.events import Agent
from flowrail.phase import Phase
from flowrail.rules.catalog import Catalog
from flowrail.rules.rendering import block, part_count, size
from flowrail.rules.rule import Rule
from flowrail.rules.selection import Selection

SEPARATOR = "\n\n"


class Delivery(TypedDict):
    version: str
    parts: int
    at: float


@dataclass
class Ledger:
    selected: Selection = field(default_factory=dict)
    sent: dict[str, Delivery] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """Sent during the present batch of tool calls, which the model chose before reading them."""
    refused: list[str] = field(default_factory=list)
    """Fingerprints of the writes that were held back in the present batch."""

    def due(self, catalog: Catalog, agent: Agent, phase: Phase) -> list[Rule]:
        """What the agent still needs: always-on rules, then the most specific picks."""
        names = sorted(self.selected, key=lambda name: -self.selected[name]["specificity"])
        picked = (catalog.rules[name] for name in names if name in catalog.rules)
        wanted = [*catalog.always, *(rule for rule in picked if not rule.always)]
        return [rule for rule in wanted if not self.has_sent(rule) and rule.is_for(agent, phase)]

    def has_sent(self, rule: Rule) -> bool:
        return self._parts_sent(rule) >= part_count(rule)

    def has_read(self, rule: Rule) -> bool:
        return self.has_sent(rule) and rule.name not in self.unread

    def send(self, rules: Iterable[Rule], room: int, now: float) -> list[str]:
        """The blocks that fit in `room`. Only they are recorded; the rest stays due."""
        blocks = []
        for rule in rules:
            for index in range(self._parts_sent(rule), part_count(rule)):
                text = block(rule, index, replaces_earlier=not index and rule.name in self.sent)
                if (needed := size(text) + len(SEPARATOR)) > room:
                    break
                room -= needed
                blocks.append(text)
                self.sent[rule.name] = Delivery(version=rule.version, parts=index + 1, at=now)
                self.unread.append(rule.name)
        return blocks

    def mark_read(self) -> None:
        self.unread, self.refused = [], []

    def forget_sent(self) -> None:
        self.sent = {}
        self.mark_read()

    def _parts_sent(self, rule: Rule) -> int:
        delivery = self.sent.get(rule.name)
        return delivery["parts"] if delivery and delivery["version"] == rule.version else 0
