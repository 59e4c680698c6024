"""Deploying only what has been pushed, and only by the team's own route."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from flowrail.checks.case import Case, quoted
from flowrail.checks.guards.guard import Finding, Guard, finding
from flowrail.events import Action
from flowrail.shell.effects import Command, Kind


def _stem(word: str) -> str:
    return posixpath.splitext(posixpath.basename(word))[0]


def _is_deploy(command: Command, pattern: str) -> bool:
    """The same program, and the pattern's other words in order, less folders and endings."""
    program, *wanted = map(_stem, pattern.split() or [""])
    words = map(_stem, command.words)
    is_program = fnmatchcase(next(words), program)
    return is_program and all(any(fnmatchcase(word, each) for word in words) for each in wanted)


def _deploy_before_push(case: Case) -> Iterator[Finding]:
    commands, patterns = case.analysis.commands, case.policy.deploy_commands
    deploy = next((c for c in commands if any(_is_deploy(c, p) for p in patterns)), None)
    if not deploy or not (git := case.terrain.git(deploy.cwd)).ask("remote"):
        return
    unpushed = ("rev-list", "--max-count=1", "HEAD", "--not", "--remotes", "--")
    is_ahead, before = (
        bool(git.commit("HEAD") and git.ask(*unpushed)),
        commands[: commands.index(deploy)],
    )
    for effect in case.effects(Kind.COMMITS, Kind.PUSHES):
        if effect.command in before and effect.subject in ("", "HEAD", git.branch()):
            is_ahead = effect.kind is Kind.COMMITS
    if is_ahead:
        yield Finding(f"{quoted(deploy)} would deploy commits that are not pushed.")


def _direct_deploy(case: Case) -> Iterator[Finding]:
    hosts = [host.rpartition("@")[2].lower() for host in case.policy.deploy_hosts]
    for effect in case.effects(Kind.ALTERS_HOST):
        if not effect.command.scripted and any(
            fnmatchcase(effect.subject.lower(), h) for h in hosts
        ):
            yield finding(effect, f"changes {effect.subject} by hand")


GUARDS = [
    Guard(
        "deploy-before-push",
        "deploys",
        Action.DENY,
        "One of `deploy_commands` while the branch has commits that no remote has.",
        "Push first, so that what runs can be found in the repository.",
        _deploy_before_push,
    ),
    Guard(
        "direct-deploy",
        "deploys",
        Action.WARN,
        "`scp` or `rsync` to one of `deploy_hosts`, or restarting a service there over `ssh`.",
        "Use the project's deploy command.",
        _direct_deploy,
    ),
]
