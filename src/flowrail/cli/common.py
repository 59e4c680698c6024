"""What every command needs: the project, and a way to print."""

import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from flowrail.checks.terrain import Terrain
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.rules.catalog import Catalog
from flowrail.text import printable
from flowrail.upkeep.inventory import Inventory


def run(command: Callable[[], object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a rule's script.
    try:
        command()
    except (FlowError, OSError) as error:
        sys.exit(f"flowrail: {printable(str(error))}")
    except UnicodeError:
        sys.exit("flowrail: the text that was given is not UTF-8.")


def here() -> Workspace:
    return Workspace.around(Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()))


def show(*lines: str, aside: bool = False) -> None:
    print(printable("\n".join(lines)), file=sys.stderr if aside else sys.stdout)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=vars))


def inventory_of(workspace: Workspace) -> Inventory:
    return Inventory(workspace.terrain())


def whole_catalog(
    workspace: Workspace, without: Sequence[str] = (), terrain: Terrain | None = None
) -> Catalog:
    """With every package's rules, where a session has only those of the folders that it enters."""
    try:
        return workspace.catalog(Inventory(terrain or workspace.terrain()).packages, without)
    except FlowError:
        return workspace.catalog(without=without)
