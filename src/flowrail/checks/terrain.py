"""Where a path lies, and what git knows of it. Git is asked only when a check needs it."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from flowrail.checks.wildcards import is_wild, is_within, reaches
from flowrail.git import Git
from flowrail.paths import resolved, slashed
from flowrail.project import Project, checkout_around
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, is_known
from flowrail.shell.scope import temporary_folder

_VAST = ("node_modules/", ".venv/", "__pycache__/", "target/")
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")


class Terrain:
    def __init__(self, project: Project, state: Path) -> None:
        self.project, self._state = project, state
        self._places: dict[str, list[str]] = {}
        self._gits: dict[str, Git] = {}

    @cached_property
    def home(self) -> str:
        return resolved(os.path.expanduser("~"))

    def places(self, path: str) -> list[str]:
        if path not in self._places:
            is_located = is_known(path[0])
            self._places[path] = self.project.places(path, self.project.root) if is_located else []
        return self._places[path]

    def place(self, path: str) -> str | None:
        """Where the path itself lies, even if it is a link."""
        folder, name = os.path.split(path)
        if os.path.islink(path):
            return next((f"{p}/{name}".removeprefix("./") for p in self.places(folder)), None)
        return next(iter(self.places(path)), None)

    def label(self, path: str) -> str:
        place = self.place(path) or path.replace(self.home, "~", 1)
        return place.replace(UNKNOWN, "*").replace(DOWNLOADED, "*")

    def covers_project(self, path: str) -> bool:
        return self.place(path) == "." or reaches(path, str(self.project.checkout))

    def temporary_root(self, path: str) -> str | None:
        if self.place(path) is not None:
            return None
        for root in map(resolved, (temporary_folder(), *_TEMPORARY)):
            is_home = is_within(self.home, root) and is_within(path, self.home)
            if is_within(path, root) and not is_home:
                return root
        return None

    def git(self, folder: str) -> Git:
        """For the checkout around a folder. A project without one borrows an empty repository."""
        if folder not in self._gits:
            checkout = checkout_around(Path(folder))
            found = Git(checkout.as_posix()) if checkout else self._borrowed_git()
            self._gits[folder] = self._gits.setdefault(found.folder, found)
        return self._gits[folder]

    def _borrowed_git(self) -> Git:
        empty = self._state / "empty.git"
        if not empty.exists():
            Git(os.sep).ask("init", "--bare", "--template=", str(empty))
        return Git(self.project.checkout.as_posix(), str(empty))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores, of some paths in the project."""
        found: set[str] = set()
        for git, group in self._by_checkout(paths).items():
            # A folder that is not there yet is ignored only under a name that ends in a slash.
            spellings = {p + "/" * (not os.path.lexists(p)): p for p in group}
            spellings |= {path: path for path in group}
            # Reading the index of a large repository is slow, and only a match needs it.
            matched = git.names("check-ignore", "--no-index", "--stdin", lines=spellings)
            if matched:
                matched = git.names("check-ignore", "--stdin", lines=matched)
            found.update(map(spellings.__getitem__, matched))
            is_nested = not self.project.root_at(Path(git.folder)).is_relative_to(git.folder)
            if is_nested and self.ignored([git.folder]):
                found.update(group)
        # A tracked file is not ignored, whatever the patterns say.
        return {path for path in found if not (is_wild(path) and self.files(path, False))}

    def files(self, path: str, with_ignored: bool) -> list[str]:
        """Those at or under a path."""
        git = self.git(self._folder_of(path))
        skipped = (
            [f"--exclude={name}" for name in _VAST] if with_ignored else ["--exclude-standard"]
        )
        options = ("--cached", "--others", *skipped, "--")
        names = git.names("ls-files", *options, *self._pathspecs(git, path, is_tree=True))
        return [f"{git.folder}/{name}" for name in names]

    def uncommitted(self, path: str, is_tree: bool = True) -> dict[str, str]:
        """Status letters by path from the top, with `??` for untracked and `!!` for ignored."""
        git = self.git(path if os.path.exists(f"{path}/.git") else self._folder_of(path))
        return git.changes("--ignored=matching", "--", *self._pathspecs(git, path, is_tree))

    def is_surely_clean(self, path: str) -> bool:
        git = self.git(self._folder_of(path))
        named = (f"{git.folder}/{name}" for name in git.changes("--ignored=matching"))
        return not any(
            reaches(path, name) or path.startswith(name) or is_within(name, path) for name in named
        )

    def worktrees_under(self, path: str) -> list[str]:
        """Git's status shows them as one folder, or not at all."""
        listing = self.git(str(self.project.root)).ask("worktree", "list", "--porcelain")
        folders = re.findall(r"(?m)^worktree (.*)", listing)
        return [f for f in folders if f != path and reaches(path, f) and os.path.isdir(f)]

    def _by_checkout(self, paths: Iterable[str]) -> dict[Git, list[str]]:
        groups: dict[Git, list[str]] = {}
        for path in paths:
            folder = os.path.dirname(path)
            git = self.git(folder)
            if is_within(folder, git.folder) and self.place(folder) is not None:
                groups.setdefault(git, []).append(path)
        return groups

    def _folder_of(self, path: str) -> str:
        return path if self.place(path) == "." else os.path.dirname(path)

    def _pathspecs(self, git: Git, path: str, is_tree: bool) -> list[str]:
        inner = slashed(os.path.relpath(path, git.folder))
        inner = re.sub(f"[{UNKNOWN}{DOWNLOADED}]+", "*", inner)
        if os.path.lexists(path):
            return [f":(literal){inner}"]
        # A folder such as `[id]` that is there is a name, and no class of characters.
        fixed = inner.partition("*")[0].rpartition("/")[0]
        if os.path.isdir(os.path.join(git.folder, fixed)):
            inner = re.sub(r"[][]", r"\\\g<0>", fixed) + inner[len(fixed) :]
        return [f":(glob){inner}", *[f":(glob){inner}/**"] * is_tree]
