"""The time that Flow adds in the real client, beside a bare Python hook and a peer.

usage: python -m benchmarks.client [ROUNDS]
"""

import itertools
import json
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.projects import make_project, source_file
from flowrail.text import columns
from rig.client import PLUGIN, Client
from rig.install import safety_net_script
from rig.model import Answer, Model, tool

RULES = 100
CALLS = 40
WARM_UP = 5
KINDS = ("Write", "Bash", "pipe")


def make_plugin(root: Path, command: list[str], *events: str) -> Path:
    group = [{"hooks": [{"type": "command", "command": shlex.join(command)}]}]
    for name, content in {
        ".claude-plugin/plugin.json": {"name": root.name},
        "hooks/hooks.json": {"hooks": dict.fromkeys(events, group)},
    }.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(json.dumps(content))
    return root


def rivals(scratch: Path) -> dict[str, list[Path]]:
    bare = [sys.executable, "-c", "import json, sys; json.load(sys.stdin)"]
    peer = [shutil.which("node") or "node", str(safety_net_script()), "hook", "--coding-cli"]
    return {
        "bare Python": [make_plugin(scratch / "bare", bare, "PreToolUse", "PostToolUse")],
        "cc-safety-net": [make_plugin(scratch / "peer", peer, "PreToolUse")],
    }


def call(kind: str, project: Path, serial: int) -> Answer:
    if kind == "Bash":
        return tool("Bash", command=f"echo {serial}")
    if kind == "pipe":
        return tool("Bash", command=f'echo "line {serial}" 2>&1 | tail -1')
    return tool(
        "Write", file_path=str(project / f"src/{serial}.ts"), content=source_file(30, serial)
    )


def measure(scratch: Path, plugins: list[Path], kind: str, first: int) -> tuple[float, list[float]]:
    """Seconds to the first model request, and between the requests around each tool call."""
    project = scratch / "project"
    with Model() as model:
        client = Client(scratch / "home", project, model)
        client.plugins = plugins
        model.will(*(call(kind, project, first + n) for n in range(WARM_UP + CALLS)))
        started = time.perf_counter()
        errors = client.say("go").hook_errors
        times = [request.at for request in model.received()]
    if errors or len(times) != WARM_UP + CALLS + 1:
        sys.exit(f"The run went wrong: {errors}")
    return times[0] - started, [b - a for a, b in itertools.pairwise(times[WARM_UP:])]


def main(rounds: int) -> None:
    samples: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch, serials = Path(folder), itertools.count(step=1000)
        make_project(scratch / "project", RULES)
        setups = {"none": [], "Flow": [PLUGIN], **rivals(scratch)}
        # The set-ups take turns, so that a drift in the machine's speed touches them alike.
        for _, kind, name in itertools.product(range(rounds), KINDS, setups):
            start, gaps = measure(scratch, setups[name], kind, next(serials))
            samples[name, "start"].append(start)
            samples[name, kind] += gaps
    median = {key: statistics.median(values) * 1000 for key, values in samples.items()}
    kinds = (*KINDS, "start")
    rows = [("ms", *kinds), ("no plugin", *(f"{median['none', kind]:.1f}" for kind in kinds))]
    for name in list(setups)[1:]:
        added = (median[name, kind] - median["none", kind] for kind in kinds)
        rows.append((f"{name} adds", *(f"{value:.1f}" for value in added)))
    print("\n".join(columns(rows)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
