"""What a host tells the engine, and what the engine answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from flowrail.text import fingerprint

MAX_EVENT_BYTES = 10_000_000
# Each of a call's texts may be a path, which takes time to look up.
MAX_TEXTS = 20_000
PAST_LIMITS = f"it has over {MAX_EVENT_BYTES:,} bytes or {MAX_TEXTS:,} texts, or nests too deeply"


class Remark(NamedTuple):
    speaker: Literal["user", "assistant", "tool call"]
    text: str


class Transcript(Protocol):
    """The host's own record of a conversation. It lags, and may not exist yet."""

    @property
    def path(self) -> str: ...

    def remarks_since(self, offset: int) -> tuple[list[Remark], int]:
        """The newest remarks after a byte offset, and the offset at which they end."""

    def injected(self, phrase: str) -> Iterator[str]:
        """Context from hooks that holds the phrase, newest first."""

    def turns(self) -> Iterator[str]:
        """The ids of the prompts that the conversation still holds, newest first."""

    def of_agent(self, agent_id: str) -> Transcript:
        """A subagent has one of its own."""

    def context_tokens(self) -> int:
        """What the latest model reply on record took in and gave out."""

    def said_this_turn(self, call_id: str) -> Iterator[str]:
        """By the agent, newest first. It waits a moment for the words that came with the call."""

    def call_that_started(self, agent_id: str) -> str | None:
        """The id of the tool call behind a subagent."""


@dataclass(frozen=True)
class Agent:
    """Who acts in a session. The main agent has no id."""

    id: str = ""
    type: str = ""
    reads_claude_md: bool = True
    is_on_record: bool = True
    """What it says can be read from its transcript."""


@dataclass(frozen=True)
class Brief:
    agent_type: str
    text: str


@dataclass(frozen=True)
class Script:
    text: str
    language: str
    """sh, powershell or sql."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    text: str
    """The values of its arguments."""
    arguments: Mapping[str, object] = field(default_factory=dict)
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    deletes: tuple[str, ...] = ()
    moves: tuple[str, ...] = ()
    touches: tuple[str, ...] = ()
    """Paths that it may read or write."""
    part: str = ""
    """Which part of the file a write replaces. Empty for all of it."""
    content: str = ""
    edits: tuple[tuple[str, str, str], ...] = ()
    """Paths with their texts before and after, where those are not to be read from the disk."""
    patch: str | None = None
    """In the format of `apply_patch`."""
    cell_type: str | None = None
    """Set for a write to a notebook's cell, and empty if the cell keeps its type."""
    script: Script | None = None
    in_background: bool = False
    prompts: tuple[str, ...] = ()
    """Text that it sends on, to arrive somewhere as if it had been typed."""
    brief: Brief | None = None
    recipient: str = ""
    """The agent that it sends a message to."""
    aliases: tuple[str, ...] = ()
    """What Claude Code calls such a tool, since a team's lists of tools go by those names."""
    is_unread: bool = False
    """Its arguments are past the limits of an event."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def signature(self) -> str:
        """The same for calls that do the same. A command's description is left out."""
        return fingerprint(f"{self.name} {self.script.text if self.script else self.arguments}")


@dataclass(frozen=True)
class Origin:
    session_id: str
    agent: Agent
    cwd: Path
    transcript: Transcript
    client_pid: int | None
    event_id: str
    """The same for two hooks that carry one event, or empty when the host gives none."""
    turn_id: str = ""
    is_unread: bool = False
    """The event is past the limits, so its text is missing."""
    reports_batches: bool = True
    """The host has an event for a batch's end, whose reply reaches the model."""
    max_rule_bytes: float = float("inf")
    """In one reply, for a host that counts in bytes."""


@dataclass(frozen=True)
class Event:
    origin: Origin


@dataclass(frozen=True)
class SessionStarted(Event):
    source: str
    """startup, resume, clear, compact or fork."""
    resumed_id: str | None


@dataclass(frozen=True)
class PromptSubmitted(Event):
    text: str
    from_user: bool


@dataclass(frozen=True)
class CommandTyped(Event):
    """The user typed one of Flow's commands. No other event moves a phase."""

    name: str
    arguments: str


@dataclass(frozen=True)
class ToolRequested(Event):
    call: ToolCall


@dataclass(frozen=True)
class BatchFinished(Event):
    """Every tool call of one model reply has ended, and the model is about to read the results."""


@dataclass(frozen=True)
class SubagentStarted(Event):
    inherits_history: bool


@dataclass(frozen=True)
class AgentStopping(Event):
    already_held: bool
    answer: str


class Action(IntEnum):
    WARN = auto()
    ASK = auto()
    DENY = auto()


@dataclass(frozen=True)
class Verdict:
    """A check's objection. One that passes gives none, so the user's permissions still apply."""

    check: str
    action: Action
    reason: str
    rule: str = ""
    """The rule that carries the check, if one does."""

    def __str__(self) -> str:
        return f"Flow ({self.check}): {self.reason}"


@dataclass(frozen=True)
class Reply:
    context: str = ""
    """For the agent."""
    notice: str = ""
    """For the user."""
    refusal: str = ""
    """Stops the tool call, command or stop, and says why."""
    question: str = ""
    """Puts the tool call to the user, and says why."""
    report: str = ""
    """Answers a command in full, so that the model is not called."""
