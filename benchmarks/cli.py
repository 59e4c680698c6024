"""The CLI and the public MCP server, in a small project and in large ones.

usage: python -m benchmarks.cli
"""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.engine import EVENTS, Json, engine_in
from benchmarks.projects import add_files, add_tasks_and_notes, make_project
from benchmarks.timing import FLOWRAIL, environment, median_ms, show

COMMANDS = (
    "hook",
    "status",
    "statusline",
    "rules list",
    "rules explain --prompt checkout",
    "rules lint",
    "explain 'git push'",
    "check --staged",
    "task list",
    "note search refund",
    "stats",
    "journal verify",
    "doctor",
)
MCP_CALLS: dict[str, Json] = {
    "rules": {"path": "packages/p1/a.ts", "prompt": "Why is checkout slow?"},
    "task": {"action": "list"},
    "note": {"action": "search", "text": "refund"},
    "status": {},
}
CHECKED_FILES = (2_500, 5_000, 10_000)


def run(project: Path, command: str) -> None:
    event = json.dumps({"session_id": "one-shot"} | EVENTS["A 2 KB Write"]) * (command == "hook")
    words, env = FLOWRAIL + shlex.split(command), environment(project)
    done = subprocess.run(words, input=event, cwd=project, env=env, capture_output=True, text=True)
    # 1 is a finding, which made-up rules and a home without Claude Code do give.
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise RuntimeError(f"flowrail {command}: {done.stderr}")


def time_mcp(project: Path) -> Iterator[str]:
    pipe, env = subprocess.PIPE, environment(project)
    with subprocess.Popen(
        [*FLOWRAIL, "mcp"], cwd=project, env=env, stdin=pipe, stdout=pipe, text=True
    ) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

        def ask(method: str, **params: object) -> None:
            assert server.stdout
            send(id=1, method=method, params=params)
            if (reply := json.loads(server.stdout.readline()))["result"].get("isError"):
                raise RuntimeError(reply)

        client = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
        yield median_ms(lambda: ask("initialize", protocolVersion="2025-06-18", **client), 1)
        send(method="notifications/initialized")
        for name, arguments in MCP_CALLS.items():
            yield median_ms(partial(ask, "tools/call", name=name, arguments=arguments))


def make_used_project(root: Path, rules: int, records: int, events: int) -> Path:
    add_tasks_and_notes(make_project(root, rules), records)
    with engine_in(root) as engine:
        engine.age(events)
    return root


def time_check(projects: list[Path], cores: set[int]) -> Iterator[str]:
    os.sched_setaffinity(0, cores)
    return (median_ms(partial(run, project, "check"), 3) for project in projects)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        projects = {
            "Small": make_used_project(scratch / "small", 10, 5, 100),
            "1,000 rules": make_used_project(scratch / "ruled", 1000, 5, 100),
            "100,000 files": add_files(make_used_project(scratch / "vast", 10, 5, 100), 100_000, 1),
            "Long used": make_used_project(scratch / "used", 10, 500, 10_000),
        }
        show(
            ("flowrail, ms", *projects),
            *(
                (command, *(median_ms(partial(run, p, command), 5) for p in projects.values()))
                for command in COMMANDS
            ),
        )
        times = (list(time_mcp(project)) for project in projects.values())
        show(("MCP, ms", *projects), *zip(("start", *MCP_CALLS), *times, strict=True))
        checked = [add_files(make_project(scratch / str(n), 10), n, 100) for n in CHECKED_FILES]
        cores = os.sched_getaffinity(0)
        show(
            ("flowrail check, ms", *(f"{files:,} files" for files in CHECKED_FILES)),
            ("1 core", *time_check(checked, {min(cores)})),
            (f"{len(cores)} cores", *time_check(checked, cores)),
        )


if __name__ == "__main__":
    main()
