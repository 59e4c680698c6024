"""What Claude Code keeps on disk: its settings, its plugins and their hooks."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from flowrail.errors import FlowError
from flowrail.hosts.claude_tools import Json
from flowrail.project import Project
from flowrail.rules.host_memory import config_folder
from flowrail.storage import read_text
from flowrail.upkeep.changes import MAX_BYTES

_SYSTEM_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
MANAGED_FOLDER = Path(_SYSTEM_FOLDERS.get(sys.platform, "/etc/claude-code"))


class Setting(NamedTuple):
    value: Any
    file: str

    @property
    def is_managed(self) -> bool:
        return Path(self.file).is_relative_to(MANAGED_FOLDER)


class Plugin(NamedTuple):
    id: str
    version: str
    folder: Path
    enabled: Setting


class DeclaredHook(NamedTuple):
    event: str
    name: str
    """As a transcript has it."""
    source: str


def plugins_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or config_folder() / "plugins")


class ClientFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.faults: list[str] = []
        weakest_first = [
            config_folder() / "settings.json",
            *(project.root / ".claude" / name for name in ("settings.json", "settings.local.json")),
            MANAGED_FOLDER / "managed-settings.json",
            *sorted(MANAGED_FOLDER.glob("managed-settings.d/*.json")),
        ]
        self._settings = {project.label(path): self._read(path) for path in weakest_first}

    def setting(self, *keys: str) -> Setting:
        *tables, last = keys
        for file, value in reversed(self._settings.items()):
            for table in tables:
                value = _table(value, table)
            if last in value:
                return Setting(value[last], file)
        return Setting(None, "")

    def plugins(self) -> Iterator[Plugin]:
        """Those that are installed for the user, or for this project."""
        listed = _table(self._read(plugins_folder() / "installed_plugins.json"), "plugins")
        for name, installs in listed.items():
            for install in _tables(installs):
                place = install.get("projectPath")
                if not place or self._project.places(str(place), self._project.root):
                    folder, version = Path(str(install.get("installPath"))), install.get("version")
                    yield Plugin(name, str(version), folder, self.setting("enabledPlugins", name))

    def hooks(self) -> Iterator[DeclaredHook]:
        sources = list(self._settings.items())
        for plugin in self.plugins():
            if plugin.enabled.value:
                files = ("hooks/hooks.json", ".claude-plugin/plugin.json")
                sources += [(plugin.id, self._read(plugin.folder / file)) for file in files]
        for source, content in sources:
            for event, groups in _table(content, "hooks").items():
                hooks = (hook for group in _tables(groups) for hook in _tables(group.get("hooks")))
                yield from (DeclaredHook(event, _name_of(hook), source) for hook in hooks)

    def _read(self, path: Path) -> Json:
        try:
            content = json.loads(read_text(path, MAX_BYTES).strip() or "{}")
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, FlowError, ValueError, RecursionError) as error:
            self.faults.append(f"{self._project.label(path)} cannot be read: {error}")
            return {}
        return content if isinstance(content, dict) else {}


def _name_of(hook: Json) -> str:
    if hook.get("type") == "mcp_tool":
        return str(hook.get("statusMessage") or f"{hook.get('server')}/{hook.get('tool')}")
    keys = ("statusMessage", "command", "url", "prompt")
    return next((str(hook[key]) for key in keys if hook.get(key)), "")


def _table(content: Json, key: str) -> Json:
    return value if isinstance(value := content.get(key), dict) else {}


def _tables(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
