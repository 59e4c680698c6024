"""A throwaway worktree of HEAD, with the rules as they are on disk now, or with none."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.project import FLOW_FOLDER, Project
from flowrail.rules.sources import PERSONAL, SWITCHES
from flowrail.storage import create_text

_CARRIED = ("config.toml", "contract.yaml", "contract.yml")
_QUIET = ("core.hooksPath=/dev/null", "commit.gpgSign=false", "user.name=Flow", "user.email=flow")


@contextmanager
def worktree(project: Project, folder: Path, with_rules: bool) -> Iterator[tuple[Path, str]]:
    """Its project root, and the commit that the agent starts from."""
    _git(project.checkout, "worktree", "add", "--detach", str(folder), "HEAD")
    try:
        root = folder / project.root.relative_to(project.checkout)
        _furnish(project, root / FLOW_FOLDER, with_rules)
        _git(folder, "add", "--all")
        _git(folder, "commit", "--allow-empty", "--message=Set up")
        yield root, _git(folder, "rev-parse", "HEAD")
    finally:
        _git(project.checkout, "worktree", "remove", "--force", "--force", str(folder))


def _furnish(project: Project, flow: Path, with_rules: bool) -> None:
    for path in flow, *(flow / name for name in ("rules", "config.local.toml", *_CARRIED)):
        if path.is_symlink() or path.is_file():
            path.unlink()
    shutil.rmtree(flow / "rules", ignore_errors=True)
    off = PERSONAL if with_rules else SWITCHES
    create_text(flow / "config.local.toml", "".join(f"sources.{name} = false\n" for name in off))
    for name in _CARRIED:
        if (project.flow / name).is_file():
            shutil.copyfile(project.confine(project.flow / name), flow / name)
    if not with_rules:
        (flow / "rules").mkdir()  # Or the shipped ones would apply.
    elif (project.flow / "rules").is_dir():
        shutil.copytree(project.confine(project.flow / "rules"), flow / "rules", symlinks=True)


def _git(folder: Path, *arguments: str) -> str:
    settings = (word for setting in _QUIET for word in ("-c", setting))
    command = ["git", "-C", str(folder), *settings, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise FlowError(f"git {arguments[0]}: {done.stderr.strip()}")
    return done.stdout.strip()
