"""The time that Flow adds in the real Codex, with 100 rules.

usage: python -m benchmarks.codex
"""

import itertools
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.projects import make_project, source_file
from benchmarks.timing import show
from flowrail.hosts.codex_wiring import FILE, SERVER_FILE, wired, with_server
from rig.codex import Codex
from rig.codex_model import CodexModel, freeform, function
from rig.model import Answer

ROUNDS, CALLS, WARM_UP = 5, 40, 5
KINDS = ("A patch", "A command")


def call(kind: str, serial: int) -> Answer:
    if kind == "A command":
        return function("exec_command", cmd=f"echo {serial}")
    lines = source_file(30, serial).strip().replace("\n", "\n+")
    patch = f"*** Begin Patch\n*** Add File: src/{serial}.ts\n+{lines}\n*** End Patch"
    return freeform("apply_patch", patch)


def main() -> None:
    gaps: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    processes: defaultdict[str, list[int]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        scratch, serials = Path(folder), itertools.count()
        projects = {name: make_project(scratch / name, 100) for name in ("none", "Flow")}
        (projects["Flow"] / FILE).parent.mkdir()
        (projects["Flow"] / FILE).write_text(wired(""))
        (projects["Flow"] / SERVER_FILE).write_text(with_server(""))
        for _, kind, name in itertools.product(range(ROUNDS), KINDS, projects):
            home = scratch / f"home-{next(serials)}"
            with CodexModel() as model, Codex(home, projects[name], model).session() as session:
                session.say("Hello")
                model.will(*(call(kind, next(serials)) for _ in range(WARM_UP + CALLS)))
                if (turn := session.say("Go")).hook_errors:
                    sys.exit(f"The run went wrong: {turn.hook_errors}")
                times = [request.at * 1000 for request in model.received()[1 + WARM_UP :]]
            gaps[name, kind] += (b - a for a, b in itertools.pairwise(times))
            for hook in turn.hooks:
                if hook["eventName"] in ("userPromptSubmit", "stop"):
                    processes[hook["eventName"]].append(hook["durationMs"])
    median = {key: statistics.median(values) for key, values in gaps.items()}
    show(
        *((kind, f"{median['Flow', kind] - median['none', kind]:.1f} ms") for kind in KINDS),
        *((name, f"{statistics.median(taken):.0f} ms") for name, taken in processes.items()),
    )


if __name__ == "__main__":
    main()
