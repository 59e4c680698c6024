"""The languages, workspaces and packages of a project, from its files. Nothing is run."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from flowrail.errors import FlowError
from flowrail.globs import best_match, compile_pattern
from flowrail.onboarding.ecosystems import ECOSYSTEMS
from flowrail.onboarding.packages import Ecosystem, Folder, Monorepo, Package
from flowrail.project import Project
from flowrail.text import count
from flowrail.upkeep.inventory import Inventory

_LANGUAGES = {
    "Python": "py",
    "TypeScript": "ts tsx mts cts",
    "JavaScript": "js jsx mjs cjs",
    "Rust": "rs",
    "Go": "go",
    "Java": "java",
    "Kotlin": "kt",
    "C#": "cs",
    "C": "c",
    "C++": "cc cpp cxx",
    "Ruby": "rb",
    "PHP": "php",
    "Swift": "swift",
    "Elixir": "ex exs",
}
_BY_ENDING = {f".{end}": name for name, ends in _LANGUAGES.items() for end in ends.split()}
_NOT_OURS = re.compile(r"(^|/)(node_modules|vendor|site-packages|third_party|venv|\.[^/]+)/")
# A manifest in one of these is a package only if a workspace lists it.
_SAMPLES = re.compile(
    r"(^|/)(tests?|testdata|_*fixtures_*|examples?|samples?|templates?|docs?)(/|$)"
)


@dataclass
class Stack:
    project: Project
    languages: Counter[str] = field(default_factory=Counter)
    """How many files each has."""
    workspaces: list[str] = field(default_factory=list)
    packages: list[Package] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Manifests that cannot be read. Their packages are left out."""


def detect(inventory: Inventory) -> Stack:
    stack = Stack(inventory.project)
    names: defaultdict[str, set[str]] = defaultdict(set)
    for file in inventory.files:
        if not _NOT_OURS.search(file):
            place, name = posixpath.split(file)
            names[place or "."].add(name)
            if language := _BY_ENDING.get(posixpath.splitext(name)[1]):
                stack.languages[language] += 1
    outermost_first = sorted(names, key=lambda place: (place != ".", place))
    folders = [Folder(stack.project, place, frozenset(names[place])) for place in outermost_first]
    for ecosystem in ECOSYSTEMS:
        _add_packages(stack, ecosystem, [f for f in folders if f.has(*ecosystem.manifests)])
    return stack


def _add_packages(stack: Stack, ecosystem: Ecosystem, folders: list[Folder]) -> None:
    covered: set[str] = set()
    for top in folders:
        if top.place in covered or _SAMPLES.search(top.place):
            continue
        try:
            monorepo, package = ecosystem.monorepo(top), ecosystem.package(top, top)
            members = list(_members(top, monorepo, folders)) if monorepo else []
        except FlowError as error:
            stack.problems.append(str(error))
            continue
        stack.packages.append(package)
        if monorepo:
            where = f" in {top.place}" * (top.place != ".")
            stack.workspaces.append(f"{monorepo.tool}{where} ({count(len(members), 'member')})")
            # What a workspace leaves out, it leaves out on purpose.
            covered.update(f.place for f in folders if not _below(top, f).startswith("../"))
        for member in members:
            covered.add(member.place)
            _add_member(stack, ecosystem, member, top, package)


def _add_member(
    stack: Stack, ecosystem: Ecosystem, member: Folder, top: Folder, whole: Package
) -> None:
    try:
        own = ecosystem.package(member, top)
    except FlowError as error:
        stack.problems.append(str(error))
        return
    taken = whole.gates if ecosystem.reaches_members else {}
    gates = {kind: command for kind, command in own.gates.items() if kind not in taken}
    stack.packages.append(replace(own, gates=gates, install=()))


def _members(top: Folder, monorepo: Monorepo, folders: list[Folder]) -> Iterator[Folder]:
    # A gitignore pattern also takes all that lies below a match, so each gets a name to end on.
    globs = [
        glob
        for pattern in sorted(monorepo.members, key=lambda pattern: pattern.startswith("!"))
        for glob in compile_pattern(
            f"{'!' * pattern.startswith('!')}/{posixpath.normpath(pattern.lstrip('!'))}/manifest"
        )
    ]
    for folder in folders:
        place = _below(top, folder)
        if not f"{place}/".startswith(("./", "../")) and best_match(globs, f"{place}/manifest"):
            yield folder


def _below(top: Folder, folder: Folder) -> str:
    return posixpath.relpath(folder.place, top.place)
