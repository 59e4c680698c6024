"""From a note to a rule or a skill, and from a personal rule to the team's."""

import json
import os
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from flowrail.engine.scaffold import adopt_shipped_rules
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.notes.book import Book
from flowrail.notes.screening import dangers_in
from flowrail.rules.note import Note
from flowrail.rules.rule import Rule
from flowrail.rules.shelf import MAX_RULE_BYTES
from flowrail.rules.sources import PERSONAL
from flowrail.storage import create_text, read_text


class Target(StrEnum):
    RULE = "rule"
    SKILL = "skill"


@dataclass(frozen=True)
class Promotion:
    path: str
    """From the project's root."""
    text: str
    source: Note | Rule

    @property
    def aftermath(self) -> str:
        if isinstance(self.source, Note):
            return f"{self.source.path} stays as its record, and is no longer sent."
        is_moved = self.source.source == "local"
        return (
            f"{self.source.path} is removed." if is_moved else "Your own copy stays, unused here."
        )


def propose(workspace: Workspace, name: str, target: Target) -> Promotion:
    catalog = workspace.catalog()
    rules = [*catalog.rules.values(), *(hidden for hidden, _ in catalog.shadowed)]
    own = next((r for r in rules if r.source in PERSONAL and r.label.lower() == name.lower()), None)
    if own and target is Target.RULE:
        promotion, rule = _of_rule(workspace, own), own
    else:
        note = Book(workspace).find(name)
        promotion, rule = _of_note(note, target), note.as_rule()
    taken = [r.path for r in rules if r.source == "project" and r.label == rule.label]
    taken = taken * (target is Target.RULE) or [promotion.path]
    if os.path.lexists(workspace.project.root / taken[0]):
        raise FlowError(f"{taken[0]} exists, and a promotion overwrites nothing.")
    for danger in dangers_in(replace(rule, body=promotion.text)):
        raise FlowError(f"`{name}` was not promoted. {danger}")
    return promotion


def carry_out(workspace: Workspace, promotion: Promotion) -> None:
    project, source = workspace.project, promotion.source
    path = project.confine(project.root / promotion.path)
    if promotion.path.startswith(".flow/") and workspace.catalog().is_shipped:
        adopt_shipped_rules(project)  # A first rule of the team's would switch them off.
    if not create_text(path, promotion.text):
        raise FlowError(f"{promotion.path} exists, and a promotion overwrites nothing.")
    if isinstance(source, Note):
        book = Book(workspace)
        with book.locked():
            book.save(replace(book.find(source.id), promoted_to=promotion.path))
    elif source.source == "local":  # It would hide the team's later edits.
        (project.root / source.path).unlink()


def _of_rule(workspace: Workspace, rule: Rule) -> Promotion:
    path = workspace.project.root / rule.path
    kind = "always" if "always" in map(str.lower, Path(rule.path).parts[-2:]) else "dynamic"
    return Promotion(f".flow/rules/{kind}/{rule.label}.md", read_text(path, MAX_RULE_BYTES), rule)


def _of_note(note: Note, target: Target) -> Promotion:
    if not note.is_current:
        raise FlowError(f"`{note.id}` has become {note.promoted_to or note.superseded_by}.")
    title = json.dumps(note.title, ensure_ascii=False)
    if target is Target.SKILL:
        header = f"name: {json.dumps(note.id)}\ndescription: {title}"
        return Promotion(
            f".claude/skills/{note.id}/SKILL.md", f"---\n{header}\n---\n\n{note.body}\n", note
        )
    keywords = f"keywords: {json.dumps(note.tags, ensure_ascii=False)}\n" * bool(note.tags)
    text = f"---\n{keywords}relevance: {title}\n---\n{note.body}\n"
    return Promotion(f".flow/rules/dynamic/{note.id}.md", text, note)
