"""Which branch a command acts on."""

import itertools
from fnmatch import fnmatchcase

from flowrail.checks.case import Case
from flowrail.checks.wildcards import is_within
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


def branch_at(case: Case, effect: Effect, name: str = "HEAD") -> str:
    """In `git switch main && git commit`, the commit is on main. `-` is the branch before."""
    git = git_for(case, effect)
    current, previous = git.branch(), None

    def resolved(name: str) -> str:
        if name in ("-", "@{-1}"):
            return previous or (git.commit("@{-1}") and git.short_name("@{-1}"))
        return current if name == "HEAD" else name

    for switch in earlier(case, effect, Kind.SWITCHES_TO):
        current, previous = resolved(switch.subject), current
    return resolved(name)


def is_trunk(case: Case, effect: Effect, branch: str) -> bool:
    if case.policy.trunk_branches:
        return any(fnmatchcase(branch, name) for name in case.policy.trunk_branches)
    if branch in _USUAL_TRUNKS:
        return True
    return git_for(case, effect).branch("refs/remotes/origin/HEAD") == f"origin/{branch}"


def is_on_trunk(case: Case, effect: Effect) -> bool:
    """Before its first commit, a project has nothing to branch from."""
    if any(is_within(effect.path, added.path) for added in case.effects(Kind.ADDS_WORKTREE)):
        return False
    is_named_so = is_trunk(case, effect, branch_at(case, effect))
    return is_named_so and bool(git_for(case, effect).commit("HEAD"))
