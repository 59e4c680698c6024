"""`flowrail import rulebook`. It overwrites nothing, so it can be run again."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.notes.screening import dangers_in
from flowrail.project import Project
from flowrail.rulebook.conversion import METADATA, note_name, note_of, task_text
from flowrail.rulebook.folder import Folder, listed
from flowrail.rules.note import NoteKind
from flowrail.storage import create_text
from flowrail.text import count, first_few

_MEMORIES = {
    "knowledge/patterns": NoteKind.PATTERN,
    "knowledge/anti-patterns": NoteKind.ANTI_PATTERN,
    "decisions": NoteKind.DECISION,
    "learnings": NoteKind.LEARNING,
}

Piece = tuple[Path, str, str, Callable[[], str]]
"""Its source, what it is, its path in `.flow/`, and how its text is made."""


def import_rulebook(project: Project, dry_run: bool) -> list[str]:
    folder = Folder(project)
    if not folder.path.is_dir():
        raise FlowError(f"There is no .rulebook/ in {project.root}.")
    made: Counter[str] = Counter()
    skipped, taken = [], set()
    for source, noun, name, make_text in [*_tasks(folder), *_notes(folder)]:
        if name.lower() in taken:
            name = f"{name.rpartition('/')[0]}/{source.stem}-{source.parent.name}".lstrip("/")
        taken.add(name.lower())
        try:
            text, path = make_text(), project.confine(project.flow / f"{name}.md")
            is_finished = noun == "task" and (project.flow / "archive" / path.name).exists()
            if os.path.lexists(path) or is_finished:
                raise FlowError(f".flow/ has {name}.md already.")
            made[noun] += dry_run or create_text(path, text)
        except FlowError as error:
            skipped.append(f"  {project.label(source)}: {error}")
    totals = ", ".join(count(number, noun) for noun, number in made.items()) or "nothing"
    lines = [f"{'Would import' if dry_run else 'Imported'} {totals}. .rulebook/ is untouched."]
    lines += ["Skipped:", *skipped] * bool(skipped)
    lines += _on_settings(folder)
    left = [path for path in folder.path.rglob("*") if path.is_file() and path not in folder.read]
    names = first_few([f"  {project.label(path)}" for path in sorted(left)], 20)
    return lines + [
        "Not imported. `flowrail rules import FILE` makes rules of prose:",
        *names,
    ] * bool(left)


def _tasks(folder: Folder) -> Iterator[Piece]:
    active = _folders_in(folder.path / "tasks")
    archived = [*_folders_in(folder.path / "archive"), *_folders_in(folder.path / "tasks/archive")]
    blocked_by = defaultdict(list)
    for task in active:
        with suppress(FlowError):  # It is reported with its own task.
            for other in listed(folder.fields(task / METADATA), "blocks"):
                blocked_by[str(other)].append(task.name)
    for task in active:
        yield task, "task", task.name, partial(task_text, folder, task, blocked_by[task.name])
    for task in archived:
        # Without its date, so that a task that depends on it still finds it.
        name = re.sub(r"^\d{4}-\d\d-\d\d-(?=.)", "", task.name)
        yield task, "archived task", f"archive/{name}", partial(task_text, folder, task, ())


def _notes(folder: Folder) -> Iterator[Piece]:
    for place, kind in _MEMORIES.items():
        for path in sorted((folder.path / place).glob("*.md")):
            if path.name.lower() != "readme.md":
                yield (
                    path,
                    "note",
                    f"notes/{note_name(path)}",
                    partial(_note_text, folder, path, kind),
                )


def _note_text(folder: Folder, path: Path, kind: NoteKind) -> str:
    note = note_of(folder, path, kind)
    for danger in dangers_in(note.as_rule()):
        raise FlowError(danger)
    return note.text


def _folders_in(path: Path) -> list[Path]:
    return sorted(each for each in path.glob("*") if each.is_dir() and each.name != "archive")


def _on_settings(folder: Folder) -> Iterator[str]:
    try:
        settings = folder.fields(folder.path / "rulebook.json")
    except FlowError as error:
        yield str(error)
        return
    if settings.get("orchestration") == "orchestrator":
        yield 'To keep the orchestrator mode, set `mode = "orchestrator"` under [delegation].'
    if isinstance(tasks := settings.get("tasks"), dict) and tasks.get("backend") == "github":
        yield 'Its issues were not read. For new tasks, set `store = "github"` under [tasks].'
