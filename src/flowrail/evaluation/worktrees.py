"""A throwaway worktree of HEAD, with the rules as they are on disk now, or with none.

It borrows the repository's objects but has refs of its own, so an agent's branches and stashes
reach neither the user nor the next run.
"""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.project import FLOW_FOLDER, Project
from flowrail.rules.rule import NOTES
from flowrail.rules.sources import PERSONAL, SWITCHES
from flowrail.storage import create_text

_CARRIED = ("config.toml", "contract.yaml", "contract.yml")
_QUIET = ("core.hooksPath=/dev/null", "commit.gpgSign=false", "user.name=Flow", "user.email=flow")


@contextmanager
def worktree(project: Project, folder: Path, with_rules: bool) -> Iterator[tuple[Path, str]]:
    """Its project root, and the commit that the agent starts from."""
    try:
        _git(
            project.checkout,
            "clone",
            "--shared",
            "--no-checkout",
            "--origin=user",
            ".",
            str(folder),
        )
        _git(folder, "checkout", "-B", "evaluation", _git(project.checkout, "rev-parse", "HEAD"))
        _git(folder, "remote", "remove", "user")
        root = folder / project.root.relative_to(project.checkout)
        _furnish(project, root / FLOW_FOLDER, with_rules)
        _git(folder, "add", "--all")
        _git(folder, "commit", "--allow-empty", "--message=Set up")
        yield root, _git(folder, "rev-parse", "HEAD")
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _furnish(project: Project, flow: Path, with_rules: bool) -> None:
    for path in flow, *(flow / name for name in ("rules", NOTES, "config.local.toml", *_CARRIED)):
        if path.is_symlink() or path.is_file():
            path.unlink()
    off = PERSONAL if with_rules else SWITCHES
    create_text(flow / "config.local.toml", "".join(f"sources.{name} = false\n" for name in off))
    for name in _CARRIED:
        if (project.flow / name).is_file():
            shutil.copyfile(project.confine(project.flow / name), flow / name)
    for name in "rules", NOTES:
        shutil.rmtree(flow / name, ignore_errors=True)
        if not with_rules:
            (flow / name).mkdir()  # Or the shipped rules would apply.
        elif (project.flow / name).is_dir():
            shutil.copytree(project.confine(project.flow / name), flow / name, symlinks=True)


def _git(folder: Path, *arguments: str) -> str:
    settings = (word for setting in _QUIET for word in ("-c", setting))
    command = ["git", "-C", str(folder), *settings, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise FlowError(f"git {arguments[0]}: {done.stderr.strip()}")
    return done.stdout.strip()
