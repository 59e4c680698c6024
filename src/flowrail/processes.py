"""Running this same copy of Flow in another process, and looking at the client's."""

import os
import sys
from pathlib import Path

# They tie a process to the running session.
_SESSION_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_PID",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_PLUGIN_",
    "CLAUDE_CODE_CHILD_",
    "CLAUDE_CODE_LAUNCHED_",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_",
    "CLAUDE_CODE_SSE_PORT",
)


def outside_session() -> dict[str, str]:
    """The environment for a client that is a stranger to this session."""
    return {k: v for k, v in os.environ.items() if not k.startswith(_SESSION_VARIABLES)}


def on_path(name: str) -> str:
    """Empty if it is not there. One that is found from the working folder may be a clone's."""
    import shutil

    found = shutil.which(name) or ""
    return found if os.path.isabs(found) else ""


def module_command(module: str) -> list[str]:
    # -P keeps the working directory, which may be a cloned repository, off the import path.
    return [sys.executable, "-P", "-X", "utf8", "-m", module]


def module_environment() -> dict[str, str]:
    """The plugin runs from its checkout, where the package is not installed."""
    return {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}


def start_detached(module: str, arguments: list[str], folder: Path) -> None:
    """It outlives a one-shot hook, and holds none of its pipes. A crash lands in `worker.log`."""
    import subprocess
    import threading

    with (folder / "worker.log").open("wb") as log:
        child = subprocess.Popen(
            [*module_command(module), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=os.environ | module_environment(),
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()


def command_line_of(pid: int | None) -> list[str]:
    import psutil

    try:
        return psutil.Process(pid).cmdline() if pid else []
    except psutil.Error:
        return []


def program_of(pid: int) -> str:
    """The client's own binary, for users whose editor bundles it and has none on PATH."""
    import psutil

    try:
        program = psutil.Process(pid).exe() if pid else ""
    except psutil.Error:
        return ""
    return program if "claude" in program.lower() else ""
