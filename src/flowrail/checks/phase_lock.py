"""In the planning and planned phases, the project cannot be written."""

import re

from flowrail.events import Action, Verdict
from flowrail.phase import Phase
from flowrail.workflow.sessions import Entry

_RULE_FILE = re.compile(r"\.flow/rules/(always|dynamic)/.+\.md")
_WAY_FORWARD = {
    Phase.PLANNING: "Present the plan. The user unlocks with /flow:approve, then /flow:implement.",
    Phase.PLANNED: "Present what you found. The user unlocks with /flow:implement.",
}


def check_phase_lock(places: list[str], entry: Entry) -> Verdict | None:
    """Each spelling of the path has to pass, so a link named like the task file opens nothing."""
    if not entry.phase.locked:
        return None
    for place in places:
        if place != f".flow/{entry.task_file}" and not _RULE_FILE.fullmatch(place):
            reason = (
                f"{place} is locked in the {entry.phase} phase. {_WAY_FORWARD[entry.phase]} "
                "Do not make the change through the shell instead."
            )
            return Verdict("phase-lock", Action.DENY, reason)
    return None
