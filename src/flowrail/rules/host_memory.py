"""What Claude Code puts in the context by itself."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.storage import read_text
from flowrail.watching import Watch

MAX_BYTES = 1_000_000
MAX_FILES = 300

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# It reads these only where it finds none of its own.
_SHARED_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_IMPORT = re.compile(r"(?<!\S)@([\w.~/][^\s`]*)")
_FOR_SOME_PATHS = re.compile(r"---\n(?:(?!---).*\n){0,50}paths:")
_COMMENT = re.compile(r"(?ms)^<!--.*?(?:-->|\Z)")
_NOT_IMPORTING = re.compile(r"(?s)```.*?```|`[^`\n]*`")


class HostMemory(NamedTuple):
    """Lines only, between line ends. They are searched, and never sent."""

    always: str
    on_demand: str
    """With what it loads once the agent reads certain files."""

    def holds(self, body: str, is_always: bool) -> bool:
        known = self.always if is_always else self.on_demand
        return body[:200].partition("\n")[0].strip() in known and _lines(body) in known


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def loaded_by_host(project: Project, packages: Sequence[str], watch: Watch) -> HostMemory:
    texts = host_texts(project, watch, with_personal=True)
    always = [text for text in texts if not _FOR_SOME_PATHS.match(text)]
    files = [project.root / package / "CLAUDE.md" for package in packages]
    nested = _with_imports(files, watch, project)
    return HostMemory(_lines("\n".join(always)), _lines("\n".join([*texts, *nested])))


def host_texts(project: Project, watch: Watch, with_personal: bool) -> list[str]:
    personal = config_folder()
    users = [personal / "CLAUDE.md", *_rule_files(personal / "rules", watch)] * with_personal
    files: list[Path] = []
    for folder in dict.fromkeys([project.root, project.checkout]):
        own = [folder / name for name in _OWN_FILES]
        files += own + [
            folder / name for name in _SHARED_FILES if not any(map(os.path.exists, own))
        ]
        files += _rule_files(folder / ".claude/rules", watch)
    return _with_imports(users, watch, None) + _with_imports(files, watch, project)


def _with_imports(files: list[Path], watch: Watch, within: Project | None) -> list[str]:
    texts = []
    for file in files:
        watch.add(str(file))
        with suppress(FlowError, OSError, ValueError):
            source = within.confine(file) if within else file
            texts.append(text := _COMMENT.sub("", read_text(source, MAX_BYTES)))
            for name in _IMPORT.findall(_NOT_IMPORTING.sub("", text)):
                imported = Path(os.path.normpath(file.parent / os.path.expanduser(name)))
                if len(files) < MAX_FILES and imported not in files and os.path.isfile(imported):
                    files.append(imported)
    return texts


def _lines(text: str) -> str:
    return "\n".join(["", *filter(None, map(str.strip, text.split("\n"))), ""])


def _rule_files(folder: Path, watch: Watch) -> list[Path]:
    watch.add(str(folder))
    found: list[Path] = []
    for parent, _, names in os.walk(folder):
        watch.add(parent)
        found += [Path(parent, name) for name in names if name.endswith(".md")]
    return found[:MAX_FILES]
