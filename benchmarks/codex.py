"""How long Flow's hooks take by Codex's own clock, with the shipped rules."""

import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from flowrail.hosts.codex_wiring import FILE, wired
from rig.codex import Codex
from rig.codex_model import CodexModel, freeform, function

TURNS = 15


def main() -> None:
    times: defaultdict[str, list[int]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, CodexModel() as model:
        project = Path(scratch, "project")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        (project / FILE).parent.mkdir()
        (project / FILE).write_text(wired(""))
        with Codex(Path(scratch, "home"), project, model).session() as session:
            for turn in range(TURNS):
                patch = f"*** Begin Patch\n*** Add File: {turn}.py\n+x = 1\n*** End Patch"
                model.will(freeform("apply_patch", patch), function("exec_command", cmd="ls"))
                session.open()
                tools = iter([" (patch)", " (shell)"])
                for hook in session.say("Go").hooks:
                    name = hook["eventName"]
                    times[name + (next(tools) if name == "preToolUse" else "")].append(
                        hook["durationMs"]
                    )
    for name, taken in times.items():
        print(f"{name:22} median {statistics.median(taken):4.0f} ms, least {min(taken)} ms")


if __name__ == "__main__":
    main()
