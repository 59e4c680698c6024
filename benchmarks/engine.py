"""Flow's own time through each interface, on small and large inputs.

usage: python -m benchmarks.engine
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.projects import make_project, source_file
from flowrail.text import columns

RULE_COUNTS = (10, 100, 1000)
FLOWRAIL = [sys.executable, "-m", "flowrail"]


def events(project: Path) -> dict[str, dict[str, Any]]:
    def tool(event: str, name: str, **arguments: str) -> dict[str, Any]:
        return {"hook_event_name": event, "tool_name": name, "tool_input": arguments}

    write = partial(tool, name="Write", file_path=str(project / "src/a.ts"))
    small, large = source_file(30, 0), source_file(10_000, 0)
    return {
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Why is checkout slow? " * 10},
        "before Bash": tool("PreToolUse", "Bash", command="pytest -x tests/test_orders.py"),
        "before a pipe": tool("PreToolUse", "Bash", command="git log -SERIAL 2>&1 | tail -5"),
        "before a 200 KB heredoc": tool(
            "PreToolUse", "Bash", command=f"cat > a <<'E'\n{small * 100}E"
        ),
        "before Write, 2 KB": write("PreToolUse", content=small),
        "before Write, 2 KB, parsed": write("PreToolUse", content=small + "let a: any;"),
        "end of batch": {"hook_event_name": "PostToolBatch"},
        "before Write, 700 KB": write("PreToolUse", content=large),
        "before Write, 700 KB, parsed": write("PreToolUse", content=large + "let a: any;"),
    }


def median_ms(action: Callable[[], object], times: int) -> str:
    samples = []
    for _ in range(times):
        time.sleep(0.005)  # Events never follow each other at once.
        started = time.perf_counter()
        action()
        samples.append(time.perf_counter() - started)
    return f"{statistics.median(samples) * 1000:.1f}"


def measure(project: Path, env: dict[str, str]) -> dict[str, str]:
    common = {"session_id": "benchmark", "cwd": str(project)}
    figures, serials = {}, itertools.count()
    pipe = subprocess.PIPE
    with subprocess.Popen([*FLOWRAIL, "engine"], env=env, stdin=pipe, stdout=pipe) as engine:

        def round_trip(line: bytes) -> None:
            assert engine.stdin is not None
            assert engine.stdout is not None
            # No two commands are the same, so that none is found already parsed.
            engine.stdin.write(line.replace(b"SERIAL", b"%d" % next(serials)))
            engine.stdin.flush()
            if b"Flow: " in (reply := engine.stdout.readline()):
                sys.exit(reply.decode())

        for name, event in events(project).items():
            params = {"name": "hook", "arguments": common | event}
            line = json.dumps({"id": 1, "method": "tools/call", "params": params}).encode() + b"\n"
            is_large = len(line) > 100_000
            if is_large and "engine memory, MB" not in figures:
                resident = psutil.Process(engine.pid).memory_info().rss
                figures["engine memory, MB"] = f"{resident / 1e6:.0f}"
            figures[name] = median_ms(partial(round_trip, line), 5 if is_large else 300)

    run = partial(subprocess.run, env=env, check=True, capture_output=True)
    event = json.dumps(common | events(project)["before Write, 2 KB"]).encode()
    figures["flowrail hook"] = median_ms(partial(run, [*FLOWRAIL, "hook"], input=event), 7)
    for command in "status", "rules list":
        figures[f"flowrail {command}"] = median_ms(partial(run, FLOWRAIL + command.split()), 7)
    return figures


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        projects = [make_project(Path(scratch, str(count)), count) for count in RULE_COUNTS]
        time.sleep(2)  # Flow reads a rule afresh for as long as its file is this new.
        env = {"PATH": os.defpath, "HOME": scratch, "FLOW_RELEVANCE": "off"}
        results = [measure(p, env | {"CLAUDE_PROJECT_DIR": str(p)}) for p in projects]
    rows = [(name, *(figures[name] for figures in results)) for name in results[0]]
    print("\n".join(columns([("median ms", *(f"{n} rules" for n in RULE_COUNTS)), *rows])))


if __name__ == "__main__":
    main()
