"""One thing that a contract asks for."""

from abc import ABC, abstractmethod

from flowrail.checks.case import Case
from flowrail.contracts.steps import Memory, Step
from flowrail.events import Action

ACTIONS = {"deny": Action.DENY, "warn": Action.WARN, "compress": Action.WARN}
"""Any other action is only recorded."""


class Clause(ABC):
    name: str
    action: Action | None = Action.DENY
    penalty = 0.0
    """Taken from Theta."""
    recovery_window = 0
    needs_transcript = False
    needs_whole_input = False
    """A hook has all of a call's arguments, and the journal does not."""

    @property
    def is_hard(self) -> bool:
        return self.action is Action.DENY

    @property
    def consequence(self) -> str:
        return self.action.name.lower() if self.action else "penalty" if self.penalty else "log"

    @abstractmethod
    def breach(self, step: Step, memory: Memory) -> str | None:
        """Why the step breaks it. Empty if it is kept, and None if it is about other steps."""

    @abstractmethod
    def __str__(self) -> str: ...


class CallClause(Clause):
    def breach(self, step: Step, memory: Memory) -> str | None:
        return self.breach_by(step.case, step, memory) if step.case else None

    @abstractmethod
    def breach_by(self, case: Case, step: Step, memory: Memory) -> str: ...

    def note(self, case: Case, step: Step, memory: Memory) -> None:
        """The call goes ahead."""
