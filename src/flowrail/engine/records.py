"""What the engine remembers about a session between events."""

import re
from dataclasses import dataclass, field
from typing import TypedDict

from flowrail.checks.trust import NEUTRAL
from flowrail.contracts.steps import Memory
from flowrail.record_files import Records
from flowrail.relevance.schedule import Schedule
from flowrail.rules.ledger import Ledger
from flowrail.rules.selection import Selection
from flowrail.text import fingerprint

SUBAGENT_PREFIX = "agent-"


class PendingBrief(TypedDict):
    call_id: str
    agent_type: str
    author: str
    selection: Selection
    about: str
    gist: str
    runners_up: list[str]
    state: str
    """waiting, late (its batch has ended) or taken."""


@dataclass
class Session:
    home: str = ""
    """The project root whose SESSIONS.json holds it, should it resume in another worktree."""
    transcript: str = ""
    client_pid: int = 0
    introduced: bool = False
    used_shipped_rules: bool = False
    forked_at: float = 0.0
    """Set for as long as it is a fork whose parent is unknown."""
    packages: list[str] = field(default_factory=list)
    """The folders with rules of their own that it has been in."""
    keywords_version: str = ""
    surveyed: list[str] = field(default_factory=list)
    """The subagents whose last survey came too late for them."""
    briefs: list[PendingBrief] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    word: str = ""
    """For the user, about what failed after a reply was sent."""
    cwd: str = ""
    shared_stamp: float = 0.0
    """When its task file had last changed, as it was sent to a shared store."""
    shared_at: float = 0.0
    secret_traces: list[str] = field(default_factory=list)
    """For an engine whose host keeps the user's environment from it."""
    terms: str = ""
    """The checks' settings that the journal was last given."""
    delegated: list[str] = field(default_factory=list)
    """The gist of each brief in this turn."""
    messages: dict[str, dict[str, int]] = field(default_factory=dict)
    """How many went in this turn, by sender and recipient."""


@dataclass
class AgentRecord(Ledger):
    recent_prompts: list[str] = field(default_factory=list)
    handled: dict[str, bool] = field(default_factory=dict)
    """The latest events that changed anything, and whether the resident engine took each."""
    brief_unconfirmed: bool = False
    reviewed: bool = False
    is_watching: bool = False
    has_shell_writes: bool = False
    survey_due: int = 0
    """Set while git has yet to tell what its commands changed."""
    flagged: dict[str, dict[str, int]] = field(default_factory=dict)
    """By file, the lines that a check objected to and that were written all the same."""
    holds: int = 0
    reminders: list[str] = field(default_factory=list)
    """What arose while it was not listening."""
    lineage: list[list[str]] = field(default_factory=list)
    """The type and the brief's gist of each subagent from the main agent down to this one."""


@dataclass
class Trust:
    level: float = NEUTRAL
    at: float = 0.0


@dataclass
class Hearings:
    """The work of a contract's judges."""

    waiting: list[list[str]] = field(default_factory=list)
    """Each judge's id, with an answer that it has yet to hear."""
    spent: dict[str, float] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass
class ShellWrites:
    """Files as they were before a command wrote them, until its batch ends."""

    texts: dict[str, str] = field(default_factory=dict)
    checkout: str = ""
    """Set if a command may write files that it does not name. Git then tells which."""
    survey: dict[str, str] = field(default_factory=dict)
    since: int = 0
    base: str = ""
    """The commit to compare with, if the command makes another."""
    judged: list[str] = field(default_factory=list)
    """Written by calls whose text was known."""


@dataclass
class TreeWatch:
    """The working tree as it was before project code ran. It may be large, so it is kept apart."""

    surveys: dict[str, dict[str, str]] = field(default_factory=dict)
    """By checkout."""
    heads: dict[str, str] = field(default_factory=dict)
    since: int = 0
    commands: list[str] = field(default_factory=list)
    lingers: bool = False


class SessionRecords(Records):
    written_in_place = (".trust", "contract")

    @property
    def session(self) -> Session:
        return self.get(Session, "session")

    @property
    def schedule(self) -> Schedule:
        return self.get(Schedule, "relevance")

    @property
    def contract(self) -> Memory:
        return self.get(Memory, "contract")

    @property
    def hearings(self) -> Hearings:
        return self.get(Hearings, "hearings")

    def agent(self, agent_id: str = "") -> AgentRecord:
        return self.get(AgentRecord, SUBAGENT_PREFIX + file_name(agent_id) if agent_id else "main")

    def trust(self, agent_id: str) -> Trust:
        return self.get(Trust, f"{SUBAGENT_PREFIX}{file_name(agent_id or 'main')}.trust")

    def shell_writes(self, agent_id: str) -> ShellWrites:
        return self.get(ShellWrites, f"{SUBAGENT_PREFIX}{file_name(agent_id or 'main')}.writes")

    def watch(self, agent_id: str) -> TreeWatch:
        return self.get(TreeWatch, f"{SUBAGENT_PREFIX}{file_name(agent_id or 'main')}.tree")


def file_name(identifier: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z0-9_-]{1,100}", identifier)
    return identifier if is_plain else fingerprint(identifier)
