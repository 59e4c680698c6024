"""Scripts in git's own folder, which a linked worktree keeps outside its checkout."""

from contextlib import suppress
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.project import Project
from flowrail.storage import create_text, read_text
from flowrail.upkeep.changes import MAX_BYTES


def has_git(project: Project) -> bool:
    return (project.checkout / ".git").exists()


def git_folder(project: Project, *question: str) -> Path:
    answer = Git(str(project.checkout)).ask("rev-parse", *question)
    return project.checkout / answer.removesuffix("\n")


def create_program(path: Path, text: str) -> bool:
    if is_new := create_text(path, text):
        path.chmod(0o755)
    return is_new


def text_at(path: Path) -> str | None:
    """None for a missing file, and for a compiled program."""
    with suppress(OSError, FlowError):
        return read_text(path, MAX_BYTES)
    return None
