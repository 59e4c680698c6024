"""Setting a project up. Nothing that exists is ever overwritten."""

import json
from pathlib import Path

from flowrail.config import SETTINGS, Config
from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.shipped import shipped, templates
from flowrail.storage import create_text
from flowrail.text import count
from flowrail.workflow.sessions import ensure_ignored

DEVELOPER_FILE = ".claude/agents/flow-dev.md"


def initialize(project: Project) -> str:
    developer = (shipped("agents") / Path(DEVELOPER_FILE).name).read_text(encoding="utf-8")
    files = {".flow/config.toml": _settings_template(), DEVELOPER_FILE: developer}
    if not (project.flow / "archive").exists():
        files[".flow/archive/.gitkeep"] = ""
    for name in files:
        project.confine((project.root / name).parent)
    made = [".flow/.gitignore"] if ensure_ignored(project.flow) else []
    made += adopt_shipped_rules(project)
    for name, text in files.items():
        if create_text(project.root / name, text):
            made.append(name.removesuffix(".gitkeep"))
    if not made:
        return "This project is already set up. Nothing changed."
    advice = "Commit .flow/ and .claude/agents/ to share them."
    return "\n".join([f"Set up {project.root}", *(f"  {name}" for name in made), advice])


def adopt_shipped_rules(project: Project) -> list[str]:
    """A team that has rules of its own may have deleted these on purpose, so they stay deleted."""
    always, dynamic = (project.confine(project.flow / "rules" / k) for k in ("always", "dynamic"))
    made = []
    if not (always.is_dir() and any(always.iterdir())):
        sources = list((shipped("rules") / "always").glob("*.md"))
        for source in sources:
            create_text(always / source.name, source.read_text(encoding="utf-8"))
        made.append(f".flow/rules/always/ ({count(len(sources), 'rule')})")
    if not dynamic.exists():
        create_text(dynamic / ".gitkeep", "")
        made.append(".flow/rules/dynamic/")
    return made


def add_optional_rule(project: Project, name: str) -> str:
    known = templates("rules")
    if not (source := known.get(name.lower())):
        raise FlowError(f"`{name}` is no optional rule. There is: {', '.join(known)}.")
    # The first rule of a project's own would otherwise switch the shipped ones off.
    made = [] if (project.flow / "rules").is_dir() else adopt_shipped_rules(project)[:1]
    path = project.confine(project.flow / "rules/dynamic" / source.name)
    if not create_text(path, source.read_text(encoding="utf-8")):
        raise FlowError(f"{project.label(path)} exists, and was left alone.")
    return f"Added {' and '.join([project.label(path), *made])}."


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
