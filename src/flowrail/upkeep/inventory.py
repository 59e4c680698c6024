"""The project's files, and the packages among them that have rules."""

from collections.abc import Sequence
from functools import cached_property

from flowrail.checks.terrain import Terrain
from flowrail.errors import FlowError
from flowrail.globs import Glob, best_match, compile_pattern
from flowrail.rules.sources import PACKAGE_FOLDERS, packages_around


class Inventory:
    def __init__(self, terrain: Terrain) -> None:
        self.project = terrain.project
        root = str(self.project.root)
        self.files: Sequence[str] = [f[len(root) + 1 :] for f in terrain.files(root, False)]

    @cached_property
    def packages(self) -> list[str]:
        marks = [f"/{folder}/" for folder in PACKAGE_FOLDERS]
        folders = {file.partition(mark)[0] for file in self.files for mark in marks if mark in file}
        return sorted({package for f in folders for package in packages_around(self.project, f)})

    @cached_property
    def _listing(self) -> str:
        return "\n".join(self.files)

    @cached_property
    def _paths(self) -> set[str]:
        folders = {file.rpartition("/")[0] for file in self.files}
        above = {folder[:at] for folder in folders for at, mark in enumerate(folder) if mark == "/"}
        return {*self.files, *folders, *above} - {""}

    def has_path(self, path: str) -> bool:
        return path.removeprefix("./").rstrip("/") in self._paths

    def has_match(self, pattern: str, scope: str = "") -> bool:
        try:
            return self.holds_any(compile_pattern(pattern), scope)
        except FlowError:
            return False

    def holds_any(self, globs: Sequence[Glob], scope: str) -> bool:
        possible = [glob for glob in globs if glob.landmark in self._listing]
        inside = (file[len(scope) :] for file in self.files if file.startswith(scope))
        return bool(possible) and any(best_match(possible, file) for file in inside)
