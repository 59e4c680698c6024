"""In the planning and planned phases, the project cannot be changed."""

import os
import re

from flowrail.checks.case import Case, quoted
from flowrail.events import Action, Verdict
from flowrail.phase import Phase
from flowrail.shell.effects import CHANGING, REMOVING, WRITING, Effect, Kind, is_known

_RULES = re.compile(r"\.flow(/rules(\.local)?(/(always|dynamic)(/.+\.md)?)?)?")
_WAY_FORWARD = {
    Phase.PLANNING: "Present the plan. The user unlocks with /flow:approve, then /flow:implement.",
    Phase.PLANNED: "Present what you found. The user unlocks with /flow:implement.",
}


def check_phase_lock(case: Case) -> Verdict | None:
    if not (case.entry and case.entry.phase.locked):
        return None
    phase = case.entry.phase
    if change := _edit(case, case.entry.task_file) or _shell_change(case, case.entry.task_file):
        reason = f"{change} locked in the {phase} phase. {_WAY_FORWARD[phase]}"
        return Verdict("phase-lock", Action.DENY, reason)
    for effect in case.effects(Kind.UNREADABLE):
        reason = f"the project is locked, and this command cannot be read: {effect.subject}."
        return Verdict("phase-lock", Action.DENY, f"{reason} Run it in smaller, valid parts.")
    for effect in case.effects(Kind.UNKNOWN, Kind.CHANGES_REPOSITORY, *CHANGING):
        if effect.kind is Kind.UNKNOWN or not is_known(effect.path[0]):
            reason = (
                f"the project is locked in the {phase} phase, and what {quoted(effect.command)} "
                "changes cannot be told. Allow it if it only looks."
            )
            return Verdict("phase-lock", Action.ASK, reason)
    return None


def _is_free(place: str, effect: Effect, task_file: str) -> bool:
    is_own = place == f".flow/{task_file}" or _RULES.fullmatch(place)
    return bool(is_own) and effect.kind in WRITING


def _edit(case: Case, task_file: str) -> str | None:
    """Each spelling of the path has to pass, so a link named like the task file opens nothing."""
    for effect in case.effects(*CHANGING):
        for place in [] if case.is_by_shell(effect) else case.terrain.places(effect.path):
            if not _is_free(place, effect, task_file):
                return f"{place} is"
    return None


def _shell_change(case: Case, task_file: str) -> str | None:
    terrain = case.terrain
    changes: dict[str, Effect] = {}
    for effect in filter(case.is_by_shell, case.effects(Kind.CHANGES_REPOSITORY, *CHANGING)):
        path = effect.target
        if effect.kind is Kind.CHANGES_REPOSITORY:
            if terrain.place(path) is not None:
                changes.setdefault(os.path.join(terrain.git(path).folder, ".git"), effect)
        elif (place := terrain.place(path)) is not None:
            if not _is_free(place, effect, task_file):
                changes.setdefault(path, effect)
        elif terrain.covers_project(path) and (effect.kind in REMOVING or "**" in path):
            return f"{quoted(effect.command)} reaches the whole project, which is"
    ignored = terrain.ignored(changes)
    for path, effect in changes.items():
        if path not in ignored:
            label = terrain.label(path)
            what = {".git": "the repository", ".": "files here", "*": "files here"}.get(
                label, label
            )
            return f"{quoted(effect.command)} changes {what}, and the project is"
    return None
