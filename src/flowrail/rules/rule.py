"""A rule, and whom it is for."""

from dataclasses import dataclass

from flowrail.events import Agent
from flowrail.globs import Glob
from flowrail.phase import Phase

EVERYONE, MAIN, SUBAGENTS = "all", "main", "subagents"


@dataclass(frozen=True)
class Rule:
    name: str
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

    def is_for(self, agent: Agent, phase: Phase) -> bool:
        roles = {EVERYONE, SUBAGENTS if agent.id else MAIN, agent.type.lower()}
        return (not self.audience or not roles.isdisjoint(self.audience)) and (
            not self.phases or phase in self.phases
        )
