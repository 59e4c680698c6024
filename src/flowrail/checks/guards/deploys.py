"""Deploying only what has been pushed, and only by the team's own route."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase

from flowrail.checks.case import Case, quoted
from flowrail.checks.guards.guard import Finding, Guard, finding
from flowrail.events import Action
from flowrail.shell.effects import Command, Kind


def _is_deploy(command: Command, patterns: tuple[str, ...]) -> bool:
    """A pattern is the start of a command, whose words count with and without their folders."""
    spellings = (command.words, map(posixpath.basename, command.words))
    texts = [" ".join(word.removeprefix("./") for word in words) for words in spellings]
    return any(fnmatchcase(text, f"{p.replace('./', '')}*") for text in texts for p in patterns)


def _deploy_before_push(case: Case) -> Iterator[Finding]:
    commits = {effect.command for effect in case.effects(Kind.COMMITS)}
    is_ahead: bool | None = None
    for command in case.analysis.commands:
        if command in commits or (command.words[0] == "git" and "push" in command.words):
            is_ahead = command in commits
        elif _is_deploy(command, case.policy.deploy_commands):
            git = case.terrain.git(command.cwd)
            if is_ahead is None:
                unpushed = ("rev-list", "--max-count=1", "HEAD", "--not", "--remotes", "--")
                is_ahead = bool(git.commit("HEAD") and git.ask(*unpushed))
            if is_ahead and git.ask("remote"):
                yield Finding(f"{quoted(command)} would deploy commits that are not pushed.")
            return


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
