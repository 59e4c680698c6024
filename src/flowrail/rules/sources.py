"""The places that rules are read from."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from flowrail.project import FLOW_FOLDER, Project
from flowrail.rules.rule import NOTES
from flowrail.shipped import shipped

SWITCHES = ("local", "packages", "cursor", "copilot", "user", NOTES)
PERSONAL = ("local", "user")
PACKAGE_FOLDERS = (f"{FLOW_FOLDER}/rules", ".cursor/rules")

_THIRD_PARTY = re.compile(r"(^|/)(node_modules|vendor|site-packages|third_party|\.[^/]*)(/|$)")


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    suffix: str = ""
    """Set for another tool's folder, where only such files are rules and there is no always/."""
    scope: str = ""
    """The package that its rules are for, with a closing slash."""
    is_trusted: bool = False
    """It does not come with a cloned repository, so its links may lead anywhere."""

    @property
    def is_foreign(self) -> bool:
        return bool(self.suffix)


def sources_of(project: Project, on: Collection[str], packages: Sequence[str]) -> list[Source]:
    """Of two rules with one name, the one from the earlier source wins."""
    own, root = project.flow / "rules", project.root
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    found = [
        Source("local", project.flow / "rules.local"),
        Source("project", own)
        if os.path.isdir(own)
        else Source("shipped", shipped("rules"), is_trusted=True),
        Source("cursor", root / ".cursor/rules", ".mdc"),
        Source("cursor", root / ".cursorrules", ".cursorrules"),
        Source("copilot", root / ".github/instructions", ".instructions.md"),
        Source("user", Path(settings, "flowrail", "rules"), is_trusted=True),
        Source(NOTES, project.flow / NOTES, ".md"),
    ]
    for package in packages if "packages" in on else ():
        found.append(Source("packages", root / package / PACKAGE_FOLDERS[0], scope=f"{package}/"))
        found.append(Source("cursor", root / package / PACKAGE_FOLDERS[1], ".mdc", f"{package}/"))
    return [source for source in found if source.name in on or source.name not in SWITCHES]


def packages_around(project: Project, place: str) -> Iterator[str]:
    """The folders on the way to a place that have rules of their own."""
    names = place.strip("/").split("/")[:20]
    for depth in range(1, len(names) + 1):
        folder = "/".join(names[:depth])
        if _THIRD_PARTY.search(folder) or not os.path.isdir(f"{project.root}/{folder}"):
            return
        if any(os.path.isdir(f"{project.root}/{folder}/{rules}") for rules in PACKAGE_FOLDERS):
            yield folder
