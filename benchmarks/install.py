"""The plugin's first start with nothing cached: the install, and the answer to SessionStart.

usage: python -m benchmarks.install
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import median_ms, show
from rig.client import PLUGIN, package_settings


def first_start(*programs: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        for program in programs:
            Path(home, Path(program).name).symlink_to(program)
        Path(home, "python3").symlink_to(os.path.realpath(sys.executable))
        env = package_settings() | {"HOME": home, "PATH": os.pathsep.join([home, os.defpath])}
        env |= {"UV_NO_CACHE": "1", "PIP_NO_CACHE_DIR": "1"}
        event = {"hook_event_name": "SessionStart", "session_id": "first", "cwd": home}
        command = ["sh", str(PLUGIN / "hooks/launch.sh"), "hook", "SessionStart"]
        reply = subprocess.check_output(command, input=json.dumps(event), env=env, text=True)
        if "additionalContext" not in reply:
            sys.exit(reply)


if __name__ == "__main__":
    uv = shutil.which("uv") or sys.exit("uv is not on PATH.")
    show(
        ("With uv, ms", median_ms(partial(first_start, uv), 3)),
        ("With pip, ms", median_ms(first_start, 3)),
    )
