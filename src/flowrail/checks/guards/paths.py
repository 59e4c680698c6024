"""Paths and tools that a team has put off limits."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from flowrail.checks.case import Case
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard, finding
from flowrail.events import Action
from flowrail.shell.effects import CHANGING, REMOVING


def _protected_files(case: Case) -> Iterator[Finding]:
    for effect, place in case.listed(case.policy.protected_paths, case.effects(*CHANGING)):
        yield finding(effect, f"changes {place}, which is protected")


def _immutable_paths(case: Case) -> Iterator[Finding]:
    for effect, place in case.listed(case.policy.immutable_paths, case.effects(*REMOVING)):
        yield finding(effect, f"removes {place}, which has to stay where it is")


def _tool_allowlist(case: Case) -> Iterator[Finding]:
    allowed, names = case.policy.allowed_tools, case.call.names
    if allowed and not any(fnmatchcase(n.lower(), w.lower()) for w in allowed for n in names):
        yield Finding(f"this project allows only these tools: {', '.join(allowed)}.")


GUARDS = [
    Guard(
        "protected-file",
        DEFAULT,
        Action.DENY,
        "A change to `protected_paths` by any tool that names them, matches them with a wildcard, "
        "or removes their folder. A generator or formatter run on the whole project passes.",
        "Change what it is made from, or ask the user.",
        _protected_files,
    ),
    Guard(
        "immutable-path",
        DEFAULT,
        Action.DENY,
        "Deleting or moving anything in `immutable_paths`. Adding and editing pass.",
        "Add a new file that supersedes it.",
        _immutable_paths,
    ),
    Guard(
        "tool-allowlist",
        DEFAULT,
        Action.DENY,
        "Any tool that is not in `allowed_tools`, once that is set.",
        "Use one of those, or ask the user.",
        _tool_allowlist,
    ),
]
