"""The agent's tools do not write Flow's state, in any phase."""

import os
import re
from pathlib import Path

from flowrail.events import Action, ToolCall, Verdict

_SESSIONS_FILE = re.compile(r"[/\\]\.flow[/\\]sessions\.json", re.IGNORECASE)
_FORGED_EVENT = re.compile(r"(\bflowrail|/launch\.sh\"?) +(hook|engine)\b")
_ONLY_READS = re.compile(
    r"\s*(cat|head|tail|grep|jq|ls|wc|stat|git (check-ignore|status|log|commit))\s[^\n;&|<>`$]*"
)
_VERDICT = Verdict(
    "flow-state",
    Action.DENY,
    "Flow's state changes only through the commands that the user types. "
    "Read it with `flowrail status`, and claim items with `flowrail focus`.",
)


def check_flow_state(call: ToolCall, cwd: Path, state_home: Path) -> Verdict | None:
    if call.writes is not None:
        written = os.path.join(cwd, os.path.expanduser(call.writes))
        for path in os.path.normpath(written), os.path.realpath(written):
            if _SESSIONS_FILE.search(path) or path.startswith(f"{state_home}{os.sep}"):
                return _VERDICT
    if call.command and _reaches_state(call.command, cwd, state_home):
        return None if _ONLY_READS.fullmatch(call.command) else _VERDICT
    return None


def _reaches_state(command: str, cwd: Path, state_home: Path) -> bool:
    near_flow = ".flow" in command or cwd.name == ".flow"
    names_sessions = near_flow and "SESSIONS.json" in command
    names_folder = str(state_home) in command or "state/flowrail" in command
    return names_sessions or names_folder or bool(_FORGED_EVENT.search(command))
