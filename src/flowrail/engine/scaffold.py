"""Setting a project up, and noting what Flow wrote. Nothing that exists is ever overwritten."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from flowrail.config import SETTINGS, Config
from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.shipped import shipped, templates
from flowrail.storage import create_text, read_text, rewrite_text
from flowrail.text import count
from flowrail.workflow.sessions import ensure_ignored

Files = Mapping[str, str]
"""Texts, by their path from the project's root."""

DEVELOPER_FILE = ".claude/agents/flow-dev.md"
ALWAYS, DYNAMIC = ".flow/rules/always/", ".flow/rules/dynamic/"
UNCHANGED = "This project is already set up. Nothing changed."
MANIFEST = ".flow/manifest.json"
MANIFEST_VERSION = 1
MAX_MANIFEST_BYTES = 5_000_000

_FOLDER_MARK = ".gitkeep"


def initialize(project: Project, dry_run: bool = False) -> str:
    wanted = base_files() | _folder(project, ".flow/archive/")
    files = {**_missing_rules(project), **absent(project, wanted)}
    if dry_run:
        made = [*absent(project, {".flow/.gitignore": ""}), *_summary(files)]
    else:
        made = _summary(create_files(project, files))
        made = [".flow/.gitignore"] * ensure_ignored(project.confine(project.flow)) + made
    if not made:
        return UNCHANGED
    heading = f"{'Would set' if dry_run else 'Set'} up {project.root}"
    advice = [] if dry_run else ["Commit .flow/ and .claude/agents/ to share them."]
    return "\n".join([heading, *(f"  {name}" for name in made), *advice])


def adopt_shipped_rules(project: Project) -> list[str]:
    return _summary(create_files(project, _missing_rules(project)))


def add_optional_rule(project: Project, name: str) -> str:
    path = f"{DYNAMIC}{name.lower()}.md"
    if path not in (known := optional_rules()):
        raise FlowError(f"`{name}` is no optional rule. There is: {', '.join(templates('rules'))}.")
    # The first rule of a project's own would otherwise switch the shipped ones off.
    made = [] if (project.flow / "rules").is_dir() else adopt_shipped_rules(project)[:1]
    if not create_files(project, {path: known[path]}):
        raise FlowError(f"{path} exists, and was left alone.")
    return f"Added {' and '.join([path, *made])}."


def base_files() -> dict[str, str]:
    developer = (shipped("agents") / Path(DEVELOPER_FILE).name).read_text(encoding="utf-8")
    return {".flow/config.toml": _settings_template(), DEVELOPER_FILE: developer}


def shipped_rules() -> dict[str, str]:
    sources = sorted((shipped("rules") / "always").glob("*.md"))
    return {ALWAYS + path.name: path.read_text(encoding="utf-8") for path in sources}


def optional_rules() -> dict[str, str]:
    sources = templates("rules").values()
    return {DYNAMIC + path.name: path.read_text(encoding="utf-8") for path in sources}


def absent(project: Project, files: Files) -> dict[str, str]:
    return {name: text for name, text in files.items() if not os.path.lexists(project.root / name)}


def create_files(project: Project, files: Files) -> dict[str, str]:
    """Write those that are not there, and note them for `flowrail update`."""
    for name in files:
        project.confine((project.root / name).parent)
    read_manifest(project)  # If it is damaged, nothing is written that it could not take.
    made = {}
    try:
        for name, text in files.items():
            if create_text(project.root / name, text):
                made[name] = text
    finally:
        note_written(project, {n: text for n, text in made.items() if not n.endswith(_FOLDER_MARK)})
    return made


def read_manifest(project: Project) -> dict[str, str]:
    """Each file as Flow last wrote it. The whole text is kept, since a merge needs its base."""
    try:
        text = read_text(project.confine(project.root / MANIFEST), MAX_MANIFEST_BYTES)
    except FileNotFoundError:
        return {}
    except FlowError as error:
        raise FlowError(f"{MANIFEST} cannot be read. {error}") from None
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"version": int(version)} if version > MANIFEST_VERSION:
                raise FlowError(f"{MANIFEST} is from a newer Flow. Update Flow first.")
            case {"files": dict(files)} if all(isinstance(each, str) for each in files.values()):
                return files
    raise FlowError(f"{MANIFEST} is damaged. Restore it from git, or delete it.")


def note_written(project: Project, files: Files) -> None:
    known, path = read_manifest(project), project.root / MANIFEST
    if (now := {**known, **files}) != known:
        stored = {"version": MANIFEST_VERSION, "files": dict(sorted(now.items()))}
        text = json.dumps(stored, indent=2) + "\n"
        if not create_text(path, text):
            rewrite_text(path, text)


def _missing_rules(project: Project) -> Files:
    """A team that has rules of its own may have deleted these on purpose, so they stay deleted."""
    always = project.confine(project.root / ALWAYS)
    has_own = always.is_dir() and any(always.iterdir())
    return ({} if has_own else shipped_rules()) | _folder(project, DYNAMIC)


def _folder(project: Project, name: str) -> dict[str, str]:
    return {} if project.confine(project.root / name).exists() else {name + _FOLDER_MARK: ""}


def _summary(files: Files) -> list[str]:
    rules = sum(name.startswith(ALWAYS) for name in files)
    others = [name.removesuffix(_FOLDER_MARK) for name in files if not name.startswith(ALWAYS)]
    return [f"{ALWAYS} ({count(rules, 'rule')})"] * bool(rules) + others


def _settings_template() -> str:
    lines = ["# Flow's settings, at their defaults. Personal ones go in config.local.toml."]
    for name in SETTINGS:
        table, key = name.split(".")
        if f"[{table}]" not in lines:
            lines += ["", f"[{table}]"]
        lines.append(f"# {key} = {json.dumps(getattr(Config(), f'{table}_{key}'))}")
    lines += ["", "[guards]  # `flowrail guards` lists them, with their presets."]
    lines += ["# presets = []", "# protected_paths = []", '# force-push = "ask"']
    return "\n".join(lines) + "\n"
