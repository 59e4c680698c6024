"""A note: Markdown in `.flow/notes/`, which is ranked and sent much as a rule is."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from flowrail.errors import FlowError, Problem
from flowrail.rules.outline import title_of
from flowrail.rules.rule import NOTES, Rule
from flowrail.text import fingerprint, shorten

RECURRING = 2


class NoteKind(StrEnum):
    LEARNING = "learning"
    PATTERN = "pattern"
    ANTI_PATTERN = "anti-pattern"
    DECISION = "decision"


@dataclass(frozen=True)
class Note:
    id: str
    body: str
    kind: NoteKind = NoteKind.LEARNING
    count: int = 1
    tags: tuple[str, ...] = ()
    promoted_to: str = ""
    superseded_by: str = ""
    other: dict[str, Any] = field(default_factory=dict)
    """Keys that Flow does not use, kept as they were."""

    @property
    def title(self) -> str:
        return title_of(self.body)

    @property
    def path(self) -> str:
        return f".flow/{NOTES}/{self.id}.md"

    @property
    def is_current(self) -> bool:
        return not (self.promoted_to or self.superseded_by)

    @property
    def is_recurring(self) -> bool:
        return self.is_current and self.count >= RECURRING

    @property
    def text(self) -> str:
        values = {key: value for key, value in vars(self).items() if key not in ("id", "body")}
        values = values | values.pop("other")
        lines = (f"{key}: {_as_yaml(value)}\n" for key, value in values.items() if value)
        return f"---\n{''.join(lines)}---\n{self.body}\n"

    def as_rule(self) -> Rule:
        return Rule(
            name=f"note:{self.id}",
            label=self.id,
            path=self.path,
            always=False,
            body=self.body,
            version=fingerprint(self.body),
            relevance=shorten(" ".join([self.title, *self.tags]), 200),
            source=NOTES,
        )


def parse_note(name: str, path: str, text: str) -> tuple[Note | None, list[Problem]]:
    from flowrail.rules.header import HeaderError, as_json, split_header, split_list

    try:
        header, body = split_header(text)
        as_json(header, "The frontmatter")
    except (HeaderError, FlowError) as error:
        return None, [Problem(path, getattr(error, "line", 1), f"{error} The note is off.")]
    kind, count, tags, promoted_to, superseded_by = (
        header.pop(key, "") for key in ("kind", "count", "tags", "promoted_to", "superseded_by")
    )
    kind, count, faults = str(kind or "learning").lower(), str(count or "1"), []
    if kind not in list(NoteKind):
        kind, faults = "learning", [f"`kind` must be one of {', '.join(NoteKind)}."]
    if not (count.isdecimal() and len(count) < 10):
        count, faults = "1", [*faults, "`count` must be a whole number."]
    listed = list(map(str, tags)) if isinstance(tags, list) else split_list(str(tags))
    links = str(promoted_to), str(superseded_by)
    note = Note(name, body.strip(), NoteKind(kind), int(count), tuple(listed), *links, header)
    return note if note.body else None, [Problem(path, 1, fault) for fault in faults]


def _as_yaml(value: object) -> str:
    return str(value) if isinstance(value, NoteKind) else json.dumps(value, ensure_ascii=False)
