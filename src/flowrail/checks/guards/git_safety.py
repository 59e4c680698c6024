"""Losing work or history through git, and going round its hooks."""

import re
from collections.abc import Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.branches import branch_at, git_for, is_trunk
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard, finding, outside_scratch
from flowrail.events import Action
from flowrail.shell.effects import CHANGING, REMOVING, WRITING, Effect, Kind, is_known

# Untracked, ignored, or in conflict.
_NOTHING_TO_LOSE = {"??", "!!", "UU", "AA", "DD", "AU", "UA", "DU", "UD"}
_OWN_HOOKS = re.compile(r"\.?[\w./-]*(hooks|husky)[\w/]*")
_HOOK_FILE = re.compile(r"/(\.git/hooks|\.husky)(/(?!.*\.sample$)|$)")


def _discard_work(case: Case) -> Iterator[Finding]:
    for effect in outside_scratch(case, Kind.DISCARDS_WORK):
        yield finding(effect, "throws away work that is not committed")
    for effect in outside_scratch(case, Kind.OVERWRITES_WORK):
        # To git, `*` crosses folders, and `:/` is the top.
        path = re.sub(r"/(?=[^/]*\*)", "/**/", effect.target, count=1)
        path = git_for(case, effect).folder if "/:" in path else path
        is_unsure = case.terrain.place(path) is None
        if is_unsure or {*case.terrain.uncommitted(path).values()} - _NOTHING_TO_LOSE:
            yield finding(effect, "throws away changes that are not committed")
    for effect in outside_scratch(case, Kind.DELETES_BRANCH):
        if is_trunk(case, effect, effect.subject):
            yield finding(effect, "deletes the trunk")
        elif not _is_kept_elsewhere(case, effect):
            yield finding(effect, "deletes commits that no other branch has")


def _is_kept_elsewhere(case: Case, effect: Effect) -> bool:
    if not is_known(effect.subject) or "*" in effect.subject:
        return False
    git = git_for(case, effect)
    if not (tip := git.commit(f"refs/heads/{effect.subject}")):
        return True
    holders = git.ask("for-each-ref", "--format=%(refname)", "--contains", tip).split()
    doomed = {f"refs/heads/{other.subject}" for other in case.effects(Kind.DELETES_BRANCH)}
    return bool({*holders} - doomed - {"refs/stash"})


def _force_push(case: Case) -> Iterator[Finding]:
    for effect in case.effects(Kind.FORCE_PUSHES):
        yield finding(effect, "can overwrite other people's commits")
    for effect in case.effects(Kind.DELETES_REMOTE_BRANCH):
        if not is_known(effect.subject) or is_trunk(case, effect, effect.subject):
            yield finding(effect, "may delete the remote's trunk")


def _history_rewrite(case: Case) -> Iterator[Finding]:
    for effect in outside_scratch(case, Kind.REWRITES_HISTORY):
        yield finding(effect, "rewrites or prunes history")
    for effect in outside_scratch(case, Kind.REBASES, Kind.RESETS_BRANCH):
        branch = branch_at(case, effect, effect.subject)
        if is_trunk(case, effect, branch):
            yield finding(effect, f"rewrites {branch}, the trunk")


def _hook_bypass(case: Case) -> Iterator[Finding]:
    for effect in outside_scratch(case, Kind.BYPASSES_HOOKS):
        *_, setting, value = "", *effect.command.words
        if setting.lower() != "core.hookspath" or not _OWN_HOOKS.fullmatch(value):
            yield finding(effect, "goes round the repository's hooks")
        elif not effect.command.scripted:
            yield finding(effect, "changes which hooks run", at_most=Action.ASK)
    for effect in outside_scratch(case, *CHANGING):
        removes = effect.kind in REMOVING or {"-x", "a-x", "u-x"} & {*effect.command.words}
        rewrites = effect.kind in WRITING and "/.git/" in effect.path
        if _HOOK_FILE.search(effect.path) and (removes or rewrites):
            yield finding(effect, "changes the repository's hooks", at_most=Action.ASK)
        elif effect.path.endswith("/.git/config") and "hookspath" in case.call.text.lower():
            yield finding(effect, "changes where the repository's hooks are")


GUARDS = [
    Guard(
        "discard-work",
        DEFAULT,
        Action.ASK,
        "`git reset --hard`, `checkout` or `restore` over changes, `clean`, `stash drop`, a forced "
        "switch or worktree removal, and `branch -D` of the trunk or of unmerged commits.",
        "`git stash -u` or a new branch would keep it.",
        _discard_work,
    ),
    Guard(
        "force-push",
        DEFAULT,
        Action.ASK,
        "`git push` with `--force`, `--force-with-lease`, `--mirror` or a `+refspec`, and deleting "
        "the remote's trunk.",
        "Push new commits on top, or push to a new branch.",
        _force_push,
    ),
    Guard(
        "history-rewrite",
        DEFAULT,
        Action.ASK,
        "`filter-branch`, `filter-repo`, `update-ref`, expiring the reflog, pruning at once, and "
        "rebasing the trunk or moving it with `branch -f`.",
        "Use `git revert`, or work on a new branch.",
        _history_rewrite,
    ),
    Guard(
        "hook-bypass",
        DEFAULT,
        Action.DENY,
        "`--no-verify`, setting `core.hooksPath`, and switches such as `HUSKY=0` and `SKIP=`. "
        "Naming a hooks folder, or changing a hook file, is only put to the user.",
        "Mend what the hook reports, or ask the user to run this themselves.",
        _hook_bypass,
    ),
]
