"""Every move between phases. Each is made by a command that the user types."""

from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.text import columns


class Move(NamedTuple):
    to: Phase
    purpose: str


TRANSITIONS: dict[Phase, dict[str, Move]] = {
    Phase.NONE: {
        "build": Move(Phase.PLANNING, "start planning a task"),
        "next": Move(Phase.PLANNED, "take up an existing task file, by name"),
    },
    Phase.PLANNING: {
        "approve": Move(Phase.PLANNED, "accept the plan, and have it written down"),
        "reset": Move(Phase.NONE, "leave the workflow"),
    },
    Phase.PLANNED: {
        "next": Move(Phase.PLANNED, "choose items and study them"),
        "implement": Move(Phase.IMPLEMENTING, "unlock writes"),
        "lock": Move(Phase.PLANNING, "reopen the plan"),
        "reset": Move(Phase.NONE, "archive the task and leave the workflow"),
    },
    Phase.IMPLEMENTING: {
        "next": Move(Phase.PLANNED, "lock writes and choose the next items"),
        "lock": Move(Phase.PLANNED, "lock writes"),
        "reset": Move(Phase.NONE, "archive the task and leave the workflow"),
    },
}


def destination(phase: Phase, command: str) -> Phase:
    if move := TRANSITIONS[phase].get(command):
        return move.to
    where = "without a task" if phase is Phase.NONE else f"in the {phase} phase"
    lines = [f"/flow:{command} is not possible {where}. Nothing changed.", *possible_moves(phase)]
    raise FlowError("\n".join(lines))


def possible_moves(phase: Phase) -> list[str]:
    return columns([(f"/flow:{name}", move.purpose) for name, move in TRANSITIONS[phase].items()])
