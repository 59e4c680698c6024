"""A task is one Markdown text. Any plan with checkboxes is one, and the rest is optional."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from flowrail.rules.outline import title_of
from flowrail.tasks.markdown import body_of, fields_of, opening_of, sections_under
from flowrail.tasks.questions import Question, questions_in
from flowrail.text import fingerprint
from flowrail.workflow.plan import Item, parse_plan
from flowrail.workflow.sessions import Entry

TAIL = "Docs and tests"
TAIL_ITEMS = ("Update the documentation", "Write tests for it", "Run the tests, and see them pass")
PROPOSED = "proposed"

_TAIL = re.compile(rf"(?i)[\d. ]*({TAIL}|tail( \(.*)?)")


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    place: str = ""
    """A path from the project's root, or an issue's address."""
    is_archived: bool = False
    claims: Mapping[str, Entry] = field(default_factory=dict)
    """By session. Only a shared store keeps them with the task."""
    versions: tuple[str, ...] = ()
    """Those of its earlier texts, which a shared store keeps too."""

    @property
    def title(self) -> str:
        return title_of(self.text.strip())

    @cached_property
    def items(self) -> list[Item]:
        return parse_plan(self.text)

    @cached_property
    def tail(self) -> list[Item]:
        lines = {n for _, span in sections_under(self.text, _TAIL) for n in span}
        return [item for item in self.items if item.line in lines]

    @cached_property
    def questions(self) -> list[Question]:
        return questions_in(self.text)

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if not question.answer]

    @property
    def dependencies(self) -> list[str]:
        names = (name.strip("`. ") for name in self._fields.get("depends on", "").split(","))
        return [name.removesuffix(".md") for name in names if name.lower() not in ("", "none")]

    @property
    def waiver(self) -> str:
        return self._fields.get("waiver", "")

    @property
    def is_proposed(self) -> bool:
        """Made by `task create`, and the user has not yet said go."""
        return self._fields.get("status", "").lower() == PROPOSED

    @property
    def is_finished(self) -> bool:
        return self.is_archived or (bool(self.items) and all(item.done for item in self.items))

    @property
    def handoff(self) -> str:
        return body_of(self.text, "Handoff")

    @cached_property
    def _fields(self) -> dict[str, str]:
        return dict(fields_of(opening_of(self.text)))


def normal(text: str) -> str:
    return text.replace("\r\n", "\n").strip() + "\n" if text.strip() else ""


def version_of(text: str) -> str:
    return fingerprint(normal(text))[:8]
