"""Which branch a command acts on."""

import itertools

from flowrail.checks.case import Case
from flowrail.git import Git
from flowrail.shell.effects import Effect, Kind, is_known

_USUAL_TRUNKS = ("main", "master", "trunk")


def git_for(case: Case, effect: Effect) -> Git:
    return case.terrain.git(effect.path if is_known(effect.path[0]) else str(case.cwd))


def earlier(case: Case, effect: Effect, kind: Kind) -> list[Effect]:
    """What the same call does before it, in the same checkout."""
    if not case.effects(kind):
        return []
    before = itertools.takewhile(lambda other: other is not effect, case.analysis.effects)
    git = git_for(case, effect)
    return [other for other in before if other.kind is kind and git_for(case, other) == git]


def branch_at(case: Case, effect: Effect) -> str:
    """In `git switch main && git commit`, the commit is on main."""
    git = git_for(case, effect)
    current, previous = git.branch(), None
    for switch in earlier(case, effect, Kind.SWITCHES_TO):
        name = switch.subject
        if name == "-":
            name = previous or (git.commit("@{-1}") and git.short_name("@{-1}"))
        current, previous = name, current
    return current


def is_trunk(case: Case, effect: Effect, branch: str) -> bool:
    if case.policy.trunk_branches:
        return branch in case.policy.trunk_branches
    if branch in _USUAL_TRUNKS:
        return True
    return git_for(case, effect).branch("refs/remotes/origin/HEAD") == f"origin/{branch}"


def is_on_trunk(case: Case, effect: Effect) -> bool:
    return is_trunk(case, effect, branch_at(case, effect))
