"""A rule, and whom it is for."""

from dataclasses import dataclass, field

from flowrail.events import Agent
from flowrail.globs import Glob
from flowrail.phase import Phase
from flowrail.rules.check import Check, Example

EVERYONE, MAIN, SUBAGENTS = "all", "main", "subagents"
NOTES = "notes"

_WITHOUT_HOST_MEMORY = ("explore", "plan")


@dataclass(frozen=True)
class Rule:
    name: str
    """Unique in a catalog: the label, after its package's folder if it has one."""
    label: str
    """Its file's name, without the ending."""
    path: str
    always: bool
    body: str
    version: str
    patterns: tuple[str, ...] = ()
    globs: tuple[Glob, ...] = ()
    keywords: tuple[str, ...] = ()
    relevance: str = ""
    audience: tuple[str, ...] = ()
    phases: tuple[Phase, ...] = ()
    checks: tuple[Check, ...] = ()
    examples: tuple[Example, ...] = ()
    first_line: int = field(default=1, compare=False)
    """Of the body, in its file."""
    source: str = "project"
    scope: str = ""
    is_foreign: bool = False
    is_loaded_by_host: bool = False

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    @property
    def is_note(self) -> bool:
        return self.source == NOTES

    def is_for(self, agent: Agent, phase: Phase) -> bool:
        has_host_memory = agent.reads_claude_md and agent.type.lower() not in _WITHOUT_HOST_MEMORY
        if self.is_loaded_by_host and has_host_memory:
            return False
        roles = {EVERYONE, SUBAGENTS if agent.id else MAIN, agent.type.lower()}
        return (not self.audience or not roles.isdisjoint(self.audience)) and (
            not self.phases or phase in self.phases
        )
