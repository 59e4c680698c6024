"""What every command needs: the project, and a way to print."""

import os
from pathlib import Path

from flowrail.engine.workspace import Workspace
from flowrail.text import printable


def here() -> Workspace:
    return Workspace.around(Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()))


def show(*lines: str) -> None:
    print(printable("\n".join(lines)))
