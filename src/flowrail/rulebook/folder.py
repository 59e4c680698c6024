"""The files of a `.rulebook/`, with a record of which have been read."""

import json
from pathlib import Path
from typing import Any

from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.storage import read_text
from flowrail.workflow.plan import MAX_BYTES


class Folder:
    def __init__(self, project: Project) -> None:
        self._project, self.path = project, project.confine(project.root / ".rulebook")
        self.read: set[Path] = set()

    def text(self, path: Path) -> str:
        """Empty if there is no such file."""
        if not path.exists():
            return ""
        self.read.add(path)
        try:
            return read_text(self._project.confine(path), MAX_BYTES).strip()
        except (FlowError, OSError) as error:
            raise FlowError(f"{path.name} cannot be read. {error}") from None

    def fields(self, path: Path) -> dict[str, Any]:
        try:
            return {**json.loads(self.text(path) or "{}")}
        except (ValueError, TypeError, RecursionError) as error:
            raise FlowError(f"{path.name} is not a JSON object: {error}.") from None


def listed(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key) or []
    return value if isinstance(value, list) else [value]


def text_of(fields: dict[str, Any], key: str) -> str:
    return str(fields.get(key) or "")
