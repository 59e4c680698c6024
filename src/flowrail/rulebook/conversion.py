"""One of rulebook's tasks or memories, as one Markdown text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flowrail.rulebook.folder import Folder, listed, text_of
from flowrail.rules.note import Note, NoteKind
from flowrail.tasks import markdown
from flowrail.tasks.questions import Question

METADATA = ".metadata.json"

_WAIVER = re.compile(r"<!--\s*tail-waiver:(.{0,2000}?)-->", re.DOTALL)


def task_text(folder: Folder, task: Path, blocked_by: Sequence[str]) -> str:
    """Only the boxes of tasks.md stay items."""
    metadata, plan = folder.fields(task / METADATA), folder.text(task / "tasks.md")
    proposal = markdown.without_items(folder.text(task / "proposal.md"))
    title = "" if proposal.startswith("# ") else f"# {task.name}"
    others = [path for path in sorted(task.rglob("*.md")) if path not in folder.read]
    blocks = [title, proposal, _as_section(plan, "Work")]
    for path in others:
        name = path.relative_to(task).as_posix().removesuffix(".md")
        blocks.append(markdown.without_items(_as_section(folder.text(path), name.capitalize())))
    text = markdown.joined(*blocks)
    for number, fields in enumerate(listed(metadata, "questions"), 1):
        text = markdown.with_addition(text, "Questions", _question(number, fields).markdown)
    waiver = found[1] if (found := _WAIVER.search(plan)) else ""
    needs = dict.fromkeys(map(str, [*listed(metadata, "blockedBy"), *blocked_by]))
    for name, value in ("Depends on", ", ".join(needs)), ("Waiver", waiver):
        text = markdown.with_field(text, name, value) if value else text
    return text


def note_of(folder: Folder, path: Path, kind: NoteKind) -> Note:
    fields, body = folder.fields(path.with_suffix(METADATA)), folder.text(path)
    count, promoted = text_of(fields, "occurrences"), fields.get("promotedTo")
    tags = map(str, [*listed(fields, "tags"), *listed(fields, "category")])
    # A learning that became a pattern or a decision is imported as that, too.
    successor = " ".join(map(str, promoted.values())) if isinstance(promoted, dict) else promoted
    status = text_of(fields, "status")
    retired = text_of(fields, "supersededBy") or status * (status in ("superseded", "deprecated"))
    return Note(
        id=note_name(path),
        body=body or f"# {text_of(fields, 'title')}\n\n{text_of(fields, 'content')}",
        kind=kind,
        count=int(count) if count.isdecimal() else 1,
        tags=tuple(dict.fromkeys(tags)),
        promoted_to=str(successor or ""),
        superseded_by=f"decision {retired}" if retired.isdecimal() else retired,
    )


def note_name(path: Path) -> str:
    return re.sub(r"^\d{4}-\d\d-\d\dT[\d-]+(\.?\d+)?Z?-(?=.)", "", path.stem)


def _as_section(text: str, title: str) -> str:
    text = markdown.demoted(text) if text else ""
    return text if text.startswith("## ") or not text else markdown.joined(f"## {title}", text)


def _question(number: int, fields: Any) -> Question:
    fields = fields if isinstance(fields, dict) else {"question": fields}
    options = (
        " - ".join(filter(None, [text_of(each, "label"), text_of(each, "description")]))
        if isinstance(each, dict)
        else str(each)
        for each in listed(fields, "options")
    )
    is_numbered = re.fullmatch(r"q\d{1,6}", text_of(fields, "id"))
    return Question(
        id=text_of(fields, "id") if is_numbered else f"q{number}",
        text=text_of(fields, "question"),
        options=tuple(options),
        recommended=text_of(fields, "recommended"),
        context=text_of(fields, "context"),
        blocks=", ".join(map(str, listed(fields, "blocks"))),
        answer=text_of(fields, "answer"),
    )
