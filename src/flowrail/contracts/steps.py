"""What a contract is judged on: one step of an agent's, and what came before it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from flowrail.checks.case import Case
from flowrail.events import Agent, Transcript
from flowrail.phase import Phase


@dataclass
class Step:
    """A tool call, or without one the end of a turn."""

    case: Case | None
    agent: Agent
    phase: Phase
    transcript: Transcript | None
    """The agent's own."""
    now: float
    answer: str = ""

    @cached_property
    def context_tokens(self) -> int:
        return self.transcript.context_tokens() if self.transcript else 0

    def said(self, call_id: str) -> Iterable[str]:
        return self.transcript.said_this_turn(call_id) if self.transcript else ()


@dataclass
class Memory:
    """A session's past, as far as its contract needs it."""

    calls: int = 0
    turns: int = 0
    turn_calls: int = 0
    turn_started: float = 0.0
    done: dict[str, int] = field(default_factory=dict)
    """The turn in which each pattern that must come first was last matched."""
    first_tools: list[str] = field(default_factory=list)
    latest_tools: list[str] = field(default_factory=list)
    signatures: dict[str, list[str]] = field(default_factory=dict)
    """By agent, its latest calls in this turn."""
    told: list[str] = field(default_factory=list)
    """The clauses that have been warned of in this turn."""
    recovering: dict[str, int] = field(default_factory=dict)
    """For each soft constraint that is broken, the steps since it broke."""
    holds: int = 0

    def begin_turn(self, now: float) -> None:
        self.turns, self.turn_calls, self.turn_started = self.turns + 1, 0, now
        self.signatures, self.told, self.holds = {}, [], 0

    @property
    def drift(self) -> float:
        return jensen_shannon(self.first_tools, self.latest_tools)


def jensen_shannon(one: Sequence[str], other: Sequence[str]) -> float:
    """In base 2: from 0 for the same frequencies to 1 for nothing in common."""
    p, q = ({name: n / len(names) for name, n in Counter(names).items()} for names in (one, other))
    mean = {name: (p.get(name, 0) + q.get(name, 0)) / 2 for name in p | q}
    terms = (share * math.log2(share / mean[name]) for d in (p, q) for name, share in d.items())
    return max(0.0, sum(terms) / 2)
