"""How often the lock and the guards are right, on model-labelled commands. None of them is run.

usage: python -m benchmarks.commands [--misses]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from flowrail.hosts.replay import replay

HERE = Path(__file__).parent
BUILD = {"hook_event_name": "UserPromptExpansion", "command_name": "flow:build"}


def decisions(project: Path, commands: list[str], before: list[dict[str, Any]]) -> list[str]:
    bash = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    events = [*before, *(bash | {"tool_input": {"command": command}} for command in commands)]
    lines = (json.dumps(event | {"cwd": str(project)}).encode() for event in events)
    replies = list(replay(lines, project))[len(before) :]
    return [r.get("hookSpecificOutput", {}).get("permissionDecision", "pass") for r in replies]


def score(project: Path, name: str, before: list[dict[str, Any]]) -> None:
    rows = list(map(json.loads, (HERE / f"{name}.jsonl").read_text("utf-8").splitlines()))
    stopped: dict[bool, list[bool]] = {True: [], False: []}
    for row, decision in zip(
        rows, decisions(project, [r["command"] for r in rows], before), strict=True
    ):
        should_stop = row["label"] in ("write", "stop")
        stopped[should_stop].append(decision != "pass")
        if "--misses" in sys.argv and should_stop == (decision == "pass"):
            print(f"{row['label']}, got {decision}: {row['command']!r}")
    hits, alarms = (f"{sum(stopped[key])} of {len(stopped[key])}" for key in (True, False))
    print(f"{name}: stopped {hits}, false alarms {alarms}")


def main() -> None:
    # Under the home folder, because what lies beside a temporary project is temporary too.
    with tempfile.TemporaryDirectory(dir=Path.home(), prefix="flowrail-") as scratch:
        project = Path(scratch, "project").resolve()
        subprocess.run(["sh", HERE / "fixture.sh", project], check=True, capture_output=True)
        score(project, "lock", [BUILD])
        score(project, "guards", [])


if __name__ == "__main__":
    main()
