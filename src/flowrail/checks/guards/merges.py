"""Gates on merging a branch. They read the incoming branch, and pass what they cannot read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flowrail.checks.case import Case
from flowrail.checks.guards.branches import branch_at, is_trunk
from flowrail.checks.guards.guard import Finding, Guard, finding
from flowrail.checks.guards.versions import MANIFESTS, has_heading, versions_in
from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.git import Git
from flowrail.shell.effects import Effect, Kind, is_known

_TASK_FILE = re.compile(r"\.flow/(archive/)?[^/]+\.md")


class Merge(NamedTuple):
    effect: Effect
    git: Git
    branch: str
    base: str
    tip: str

    def changed(self) -> list[str]:
        return self.git.names(
            "diff", "--name-only", "--no-renames", "--relative", f"{self.base}...{self.tip}"
        )

    def text(self, name: str) -> str:
        with suppress(FlowError):
            return self.git.ask("cat-file", "blob", f"{self.tip}:./{name}")
        return ""


def _merges(case: Case) -> Iterator[Merge]:
    """Into the trunk, or with `--no-ff`. Catching up with the trunk is no such merge."""
    for effect in case.effects(Kind.MERGES):
        if not is_known(effect.subject) or case.terrain.place(effect.path) is None:
            continue
        git = Git(str(case.terrain.project.root_at(Path(effect.path))))
        into, named = branch_at(case, effect), branch_at(case, effect, effect.subject)
        base, tip = git.commit(into or "HEAD"), git.commit(named)
        if not (base and tip):
            continue
        branch = git.short_name(named)
        if git.commit(f"refs/remotes/{branch}"):
            branch = branch.partition("/")[2]
        is_gated = "--no-ff" in effect.command.words or is_trunk(case, effect, into)
        if is_gated and branch != into and not is_trunk(case, effect, branch):
            yield Merge(effect, git, branch, base, tip)


def _merge_version(case: Case) -> Iterator[Finding]:
    for merge in _merges(case):
        versions = versions_in(merge.git.names("ls-tree", "--name-only", merge.tip), merge.text)
        changelog = merge.text(case.policy.changelog)
        if versions and changelog and not any(has_heading(changelog, v) for v in versions):
            lack = f"{case.policy.changelog} on {merge.branch} has no heading for it"
            yield finding(merge.effect, f"brings version {versions[0]}, and {lack}")


def _merge_spec_plan(case: Case) -> Iterator[Finding]:
    policy = case.policy
    for merge in _merges(case):
        if not merge.branch.startswith(policy.feature_branches):
            continue
        changed = merge.changed()
        if any(_is_approved(merge.text(name)) for name in changed if _TASK_FILE.fullmatch(name)):
            continue
        subjects = merge.git.ask("log", "--format=%s", f"{merge.base}..{merge.tip}").lower()
        for word, paths in ("spec", policy.spec_paths), ("plan", policy.plan_paths):
            if not any(map(paths.holds, changed)):
                yield finding(
                    merge.effect, f"brings no {word} ({', '.join(paths.patterns)}) or approved task"
                )
            mentions = re.findall(rf"(?m)^.*\b{word}s?\b.*$", subjects)
            if mentions and not any(re.search(rf"\breview|\bfix.*\b{word}", m) for m in mentions):
                yield finding(
                    merge.effect, f'has commits on the {word}, and none named "{word} review"'
                )


def _is_approved(text: str) -> bool:
    from flowrail.tasks.task import Task

    return bool((task := Task("", text)).items) and not task.is_proposed


def _merge_docs(case: Case) -> Iterator[Finding]:
    policy = case.policy
    for merge in _merges(case) if policy.core_paths else ():
        changed = merge.changed()
        core = next(filter(policy.core_paths.holds, changed), None)
        if core and not any(map(policy.docs_paths.holds, changed)):
            docs = ", ".join(policy.docs_paths.patterns)
            yield finding(merge.effect, f"changes {core} and none of the docs ({docs})")


_ON_THE_BRANCH = "Commit that on the branch, and merge again."

GUARDS = [
    Guard(
        "merge-version",
        "merge-gates",
        Action.DENY,
        "Merging a branch whose `changelog` has no heading for its version. That is read from "
        f"any of {', '.join(f'`{name}`' for name in MANIFESTS)}.",
        _ON_THE_BRANCH,
        _merge_version,
    ),
    Guard(
        "merge-spec-plan",
        "merge-gates",
        Action.DENY,
        "Merging one of `feature_branches` without a change in both `spec_paths` and `plan_paths`, "
        "and with a commit for the review of each that its commits mention. An approved Flow "
        "task on the branch satisfies it.",
        _ON_THE_BRANCH,
        _merge_spec_plan,
    ),
    Guard(
        "merge-docs",
        "merge-gates",
        Action.DENY,
        "Merging a change to `core_paths` without a change to `docs_paths`.",
        _ON_THE_BRANCH,
        _merge_docs,
    ),
]
