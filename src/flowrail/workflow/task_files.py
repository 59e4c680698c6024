"""Naming, finding and archiving the Markdown files that hold approved plans."""

import itertools
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

MAX_NAME_WORDS = 6
MAX_NAME_LENGTH = 48

_FILLER = frozenset(
    {"a", "an", "the", "i", "we", "want", "need", "to", "please", "let", "lets", "s", "d"}
    | {"would", "like", "can", "you", "on", "for", "of", "our", "my", "redacted"}
)
# Claude Code reads the first two as instructions, wherever they lie.
_RESERVED = ("claude.md", "agents.md", "readme.md")


def is_task_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^./\\\x00][^/\\\x00]*\.md", name, re.IGNORECASE))


def is_task_id(name: str) -> bool:
    """Stricter than a file that is already there has to be."""
    return (
        bool(re.fullmatch(r"\w[\w.-]{0,79}(?<!\.md)", name))
        and f"{name.lower()}.md" not in _RESERVED
    )


def name_for(description: str, is_taken: Callable[[str], bool]) -> str:
    """A free file name made of the description's first telling words."""
    text = re.sub(r"\w{1,20}://\S*/|\bwork on\b", " ", description[:1000].lower())
    words = [word for word in re.findall(r"[^\W_]+", _composed(text)) if word not in _FILLER]
    stem = "-".join(words[:MAX_NAME_WORDS])[:MAX_NAME_LENGTH].rstrip("-") or "task"
    return next(name for name in _numbered(stem) if name not in _RESERVED and not is_taken(name))


def tasks_in(flow: Path) -> list[str]:
    names = os.listdir(flow) if flow.is_dir() else []
    return sorted(name for name in names if is_task_name(name) and name.lower() not in _RESERVED)


def find_task(wanted: str, names: list[str]) -> str | None:
    """Takes a name, with or without its folder and its ending, in any case."""
    stem = _composed(wanted).strip("@\"' ").replace("\\", "/").rpartition("/")[2].lower()
    return next((name for name in names if _composed(name).lower() in (stem, f"{stem}.md")), None)


def archive(task: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    free = next(name for name in _numbered(task.stem) if not os.path.lexists(folder / name))
    return task.rename(folder / free)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _numbered(stem: str) -> Iterator[str]:
    yield f"{stem}.md"
    yield from (f"{stem}-{number}.md" for number in itertools.count(2))
