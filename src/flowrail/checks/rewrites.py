"""The text that a call puts in a file."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.events import ToolCall
from flowrail.shell.effects import UNKNOWN
from flowrail.storage import read_text

MAX_COMPARED_BYTES = 2_000_000


@dataclass(frozen=True)
class Rewrite:
    path: str
    before: str
    after: str
    file: str = ""
    """All of it, where `before` is only a part."""
    is_prose: bool = False
    """A notebook's cell that holds no Python."""

    @cached_property
    def whole_texts(self) -> tuple[str, str]:
        """Before and after. A fragment may lie in a comment or a string, so it is put in place."""
        before, after = self.before, self.after
        if self.file and before in self.file:
            return self.file, self.file.replace(before, after)
        if after.startswith(f"{UNKNOWN}\n"):  # It is appended.
            return before, before + after.removeprefix(f"{UNKNOWN}\n")
        return before, after


def rewrite_by(call: ToolCall, path: str) -> Rewrite:
    if call.cell_type is not None:
        return _of_cell(call, path)
    present = present_text(path)
    return Rewrite(path, call.part or present, call.content, present if call.part else "")


def _of_cell(call: ToolCall, path: str) -> Rewrite:
    source, kind, language = "", call.cell_type, "python"
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        notebook = json.loads(present_text(path))
        language = notebook["metadata"].get("language_info", {}).get("name", language)
        for number, cell in enumerate(notebook["cells"]):
            if call.part in (cell.get("id"), f"cell-{number}"):
                source, kind = "".join(cell["source"]), kind or cell["cell_type"]
    return Rewrite(path, source, call.content, is_prose=kind == "markdown" or language != "python")


def present_text(path: str) -> str:
    with suppress(FlowError, OSError):
        return read_text(Path(path), MAX_COMPARED_BYTES)
    return ""
