"""uv, Poetry and pip. A tool counts if the project has settings for it or depends on it."""

import re
from typing import NamedTuple

from flowrail.onboarding.packages import (
    Command,
    Ecosystem,
    Folder,
    Kind,
    Monorepo,
    Package,
    members_of,
    strings,
)

_MANIFEST, _REQUIREMENTS = "pyproject.toml", "requirements*.txt"
_SHARED_SETTINGS = ("setup.cfg", "tox.ini")


class _Tool(NamedTuple):
    kind: Kind
    command: Command
    own_settings: tuple[str, ...] = ()


# Of two with one job, the first wins.
_TOOLS = [
    _Tool(Kind.FORMAT, ("black", "--check", ".")),
    _Tool(Kind.FORMAT, ("ruff", "format", "--check", "."), ("ruff.toml", ".ruff.toml")),
    _Tool(Kind.LINT, ("ruff", "check", "--no-fix", "."), ("ruff.toml", ".ruff.toml")),
    _Tool(Kind.LINT, ("flake8",), (".flake8",)),
    _Tool(Kind.TYPES, ("mypy", "."), ("mypy.ini", ".mypy.ini")),
    _Tool(Kind.TYPES, ("pyright",), ("pyrightconfig.json",)),
    _Tool(Kind.TEST, ("pytest",), ("pytest.ini", "pytest.toml", "conftest.py")),
]


def _monorepo(folder: Folder) -> Monorepo | None:
    table = folder.data(_MANIFEST, "tool", "uv", "workspace")
    return None if table is None else Monorepo("uv", list(members_of(table)))


def _package(folder: Folder, top: Folder) -> Package:
    commands: dict[Kind, Command] = {}
    for tool in _TOOLS:
        if _is_configured(folder, tool) or _depends_on(folder, tool.command[0]):
            commands.setdefault(tool.kind, tool.command)
    if commands.get(Kind.TYPES) == ("mypy", ".") and _names_files_for_mypy(folder):
        commands[Kind.TYPES] = ("mypy",)
    manager = _manager(top)
    gates = {kind: (*_runner(manager, top, each[0]), *each) for kind, each in commands.items()}
    programs = sorted({command[0] for command in commands.values()})
    return Package(folder.place, gates, ("python", manager), _install(manager, top, programs))


def _is_configured(folder: Folder, tool: _Tool) -> bool:
    name = tool.command[0]
    section = re.compile(rf"(?m)^\[(tool:)?{name}\]")
    return (
        folder.has(*tool.own_settings)
        or folder.data(_MANIFEST, "tool", name) is not None
        or any(section.search(folder.text(shared)) for shared in _SHARED_SETTINGS)
    )


def _depends_on(folder: Folder, name: str) -> bool:
    """As a line of a requirements file, a string in a list, or a key of Poetry's."""
    requirement = re.compile(rf"""(?im)(^|^[^#\n]*["']){name}\s*([=<>~!;#"'\[]|$)""")
    files = _MANIFEST, *folder.matching(_REQUIREMENTS)
    return any(requirement.search(folder.text(file)) for file in files)


def _names_files_for_mypy(folder: Folder) -> bool:
    """A path on the command line would override them."""
    keys = strings(folder.data(_MANIFEST, "tool", "mypy"))
    for name in ("mypy.ini", ".mypy.ini", "setup.cfg"):
        for section in re.findall(r"(?ms)^\[mypy\](.*?)(?=^\[|\Z)", folder.text(name)):
            keys += re.findall(r"(?m)^\w+", section)
    return bool({"files", "packages", "modules"} & set(keys))


def _manager(top: Folder) -> str:
    for name in ("uv", "poetry"):
        if top.has(f"{name}.lock") or top.data(_MANIFEST, "tool", name) is not None:
            return name
    return "pip"


def _runner(manager: str, top: Folder, program: str) -> Command:
    if manager == "uv":
        return ("uv", "run") if _depends_on(top, program) else ("uv", "run", "--with", program)
    return ("poetry", "run") if manager == "poetry" else ()


def _install(manager: str, top: Folder, programs: list[str]) -> tuple[Command, ...]:
    if manager == "uv":
        return (("uv", "sync", "--all-packages", "--all-extras"),)
    if manager == "poetry":
        return (("poetry", "install", "--all-extras"),)
    wanted = [f"--requirement={name}" for name in top.matching(_REQUIREMENTS)]
    if top.has("setup.py") or top.data(_MANIFEST, "project"):
        extras = strings(top.data(_MANIFEST, "project", "optional-dependencies"))
        for_gates = [extra for extra in extras if extra in ("dev", "lint", "test", "tests")]
        wanted.append(f"--editable=.[{','.join(for_gates)}]" if for_gates else "--editable=.")
    groups = strings(top.data(_MANIFEST, "dependency-groups"))
    wanted += [f"--group={group}" for group in groups]
    # The tools go apart, since a file with hashes allows no requirement without.
    return tuple(("python", "-m", "pip", "install", *each) for each in (wanted, programs) if each)


PYTHON = Ecosystem((_MANIFEST, "setup.py", "setup.cfg", _REQUIREMENTS), _monorepo, _package)
