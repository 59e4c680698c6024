"""Keeping work off the trunk, and in worktrees."""

import os
from collections.abc import Iterable, Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.branches import earlier, git_for, is_on_trunk
from flowrail.checks.guards.guard import Finding, Guard, finding
from flowrail.events import Action
from flowrail.shell.effects import CHANGING, Effect, Kind


def _in_project(case: Case, *kinds: Kind) -> list[Effect]:
    return [e for e in case.effects(*kinds) if case.terrain.place(e.target) is not None]


def _on_trunk(case: Case, effects: Iterable[Effect]) -> list[Effect]:
    return [effect for effect in effects if is_on_trunk(case, effect)]


def _trunk_commit(case: Case) -> Iterator[Finding]:
    for effect in _on_trunk(case, _in_project(case, Kind.COMMITS)):
        merges = (merge.command.words for merge in earlier(case, effect, Kind.MERGES))
        is_pending = any({"--squash", "--no-commit"} & {*words} for words in merges)
        if not (is_pending or git_for(case, effect).commit("MERGE_HEAD")):
            yield finding(effect, "commits to the trunk")


def _trunk_edit(case: Case) -> Iterator[Finding]:
    policy = case.policy
    for effect in _on_trunk(case, _in_project(case, Kind.INSTALLS)):
        yield finding(effect, "installs packages on the trunk")
    effects = _on_trunk(case, _in_project(case, *CHANGING))
    ignored = case.terrain.ignored(effect.target for effect in effects)
    for effect in (effect for effect in effects if effect.target not in ignored):
        for place in case.reach(effect):
            is_free = place.startswith(".flow/") or policy.trunk_free_paths.holds(place)
            if not is_free and policy.trunk_paths.holds(place):
                yield finding(effect, f"changes {case.terrain.label(effect.path)} on the trunk")
                break


def _guard_files(case: Case) -> Iterator[Finding]:
    changes = _in_project(case, *CHANGING)
    for effect, place in case.listed(case.policy.guard_files, changes):
        if is_on_trunk(case, effect):
            yield finding(effect, f"changes {place} on the trunk")
    for effect, place in case.listed(
        case.policy.shell_guard_files, filter(case.is_by_shell, changes)
    ):
        is_in_worktree = os.path.isfile(os.path.join(git_for(case, effect).folder, ".git"))
        if not is_in_worktree:
            yield finding(effect, f"changes {place} through the shell")
    for effect in changes:
        if effect.path.endswith("/.claude/settings.local.json"):
            yield finding(effect, "changes a file that holds hooks", at_most=Action.WARN)


def _worktree_workflow(case: Case) -> Iterator[Finding]:
    for effect in _in_project(case, Kind.CREATES_BRANCH):
        if (name := effect.subject).startswith(case.policy.worktree_branches):
            folder = os.path.join(case.policy.worktree_folder, name.rpartition("/")[2])
            yield finding(effect, f"branches in place. Run `git worktree add {folder} -b {name}`")


GUARDS = [
    Guard(
        "trunk-commit",
        "trunk",
        Action.DENY,
        "A commit on the trunk, unless it ends a merge.",
        "Commit on a branch, and merge that.",
        _trunk_commit,
    ),
    Guard(
        "trunk-edit",
        "trunk",
        Action.DENY,
        "On the trunk: installing packages, and changing `trunk_paths` other than "
        "`trunk_free_paths`, `.flow/` and ignored files.",
        "Work on a branch or in a worktree.",
        _trunk_edit,
    ),
    Guard(
        "guard-file",
        "trunk",
        Action.DENY,
        "Changing `guard_files` on the trunk, and changing `shell_guard_files` through the shell "
        "outside a worktree. Editing `.claude/settings.local.json` only warns.",
        "This file enforces the team's process. Change it on a branch, with the Edit tool.",
        _guard_files,
    ),
    Guard(
        "worktree-workflow",
        "worktrees",
        Action.DENY,
        "`git checkout -b` or `git switch -c` for one of `worktree_branches`.",
        "Each piece of work has a worktree of its own here.",
        _worktree_workflow,
    ),
]
