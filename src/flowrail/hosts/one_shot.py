"""One event on stdin, one reply on stdout: for what the resident engine does not take."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from flowrail.engine.core import Engine
from flowrail.errors import FlowError
from flowrail.hosts import intake, liveness
from flowrail.hosts.claude_code import answer, hook_input, project_start
from flowrail.hosts.claude_tools import Json
from flowrail.processes import module_command, module_environment


def main() -> None:
    pid = os.environ.get("CLAUDE_PID", "")
    client_pid = int(pid) if pid.isdigit() else None
    engine = Engine(project_start())
    with _hook_input() as payload:
        reply = answer(engine, payload, client_pid)
    if payload["hook_event_name"] == "SessionStart":
        liveness.drop_stale([liveness.claude_marker(client_pid)])
        _offer_cli()
    _finish(engine, reply)


def main_for_codex() -> None:
    from flowrail.hosts import codex

    codex.keep_conversation_private()
    start = Path.cwd()  # Codex runs every hook in the session's folder.
    engine = Engine(start)
    with _hook_input() as payload:
        reply = codex.answer(engine, payload, start)
    if payload["hook_event_name"] == "SessionStart":
        liveness.drop_stale(liveness.codex_markers())
    _finish(engine, reply)


@contextmanager
def _hook_input() -> Iterator[Json]:
    try:
        yield hook_input(intake.parsed(intake.all_of(sys.stdin.buffer)))
    except (FlowError, ValueError) as error:
        # Status 1, because the host reads 2 as a refusal.
        sys.exit(f"flowrail hook: stdin is not a hook input. {error}")


def _finish(engine: Engine, reply: Json) -> None:
    print(json.dumps(reply), flush=True)
    engine.settle()


def _offer_cli() -> None:
    """Give the agent's shell a `flowrail` that is this very copy, without touching its PATH."""
    settings = module_environment()
    if start := project_start():
        settings["CLAUDE_PROJECT_DIR"] = str(start)
    assignments = " ".join(f"{name}={shlex.quote(value)}" for name, value in settings.items())
    function = f'flowrail() {{ {assignments} {shlex.join(module_command("flowrail"))} "$@"; }}\n'
    with suppress(KeyError, OSError), open(os.environ["CLAUDE_ENV_FILE"], "ab") as file:
        file.write(os.fsencode(function))
