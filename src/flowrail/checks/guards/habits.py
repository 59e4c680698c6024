"""Ways of running code that a reviewer cannot follow, and commands that Flow cannot."""

import re
from collections.abc import Callable, Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard, finding
from flowrail.events import Action
from flowrail.shell.effects import WRITING, Kind

_SCRIPT = re.compile(r"\.(sh|bash|[cm]?js|ts|py|rb|pl)$")


def _typed(kind: Kind, what: str) -> Callable[[Case], Iterator[Finding]]:
    return lambda case: (finding(e, what) for e in case.effects(kind) if not e.command.scripted)


def _temporary_script(case: Case) -> Iterator[Finding]:
    for effect in case.effects(Kind.RUNS_SCRIPT, *WRITING):
        if effect.command.scripted or not case.terrain.temporary_root(effect.target):
            continue
        if effect.kind is Kind.RUNS_SCRIPT:
            yield finding(effect, "runs a script from a temporary folder")
        elif _SCRIPT.search(effect.path):
            yield finding(effect, "writes a script that may not be run there", at_most=Action.WARN)


def _unreadable_command(case: Case) -> Iterator[Finding]:
    for effect in case.effects(Kind.UNREADABLE):
        yield Finding(f"this command was not run, because {effect.subject}.")


GUARDS = [
    Guard(
        "unreadable-command",
        DEFAULT,
        Action.DENY,
        "A command that is not valid shell, or is past [the limits](shell.md#limits), so that no "
        "other guard could see all of it.",
        "Mend it, or run it in smaller parts.",
        _unreadable_command,
    ),
    Guard(
        "shell-delegation",
        "strict-shell",
        Action.DENY,
        "`bash -c`, `sh -c`, `eval`, and a script piped into a shell.",
        "Run the commands themselves.",
        _typed(Kind.DELEGATES, "hands its commands to another shell"),
    ),
    Guard(
        "temporary-script",
        "strict-shell",
        Action.DENY,
        "Running a script from a temporary folder. Writing one there only warns.",
        "Run the commands themselves, or keep the script in the project.",
        _temporary_script,
    ),
    Guard(
        "inline-code",
        "strict-shell",
        Action.WARN,
        "Code given to an interpreter inline or on stdin, such as `python -c` and `node -e`.",
        "Prefer the editing tools, or a script that is kept in the project.",
        _typed(Kind.INLINES_CODE, "runs inline code"),
    ),
]
