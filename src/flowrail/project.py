"""Which project a session works in, and where a path lies in it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.paths import as_stored, slashed

FLOW_FOLDER = ".flow"
CONTRACT_VARIABLE = "AGENTASSERT_CONTRACT"


@dataclass(frozen=True)
class Project:
    root: Path
    """Holds `.flow/`, or would."""
    checkout: Path
    """The git work tree around the root. Without git, the root itself."""
    repository: Path
    """The git folder that all worktrees share."""

    @classmethod
    def around(cls, start: Path) -> Project:
        lineage = list(_lineage(Path(os.path.realpath(start))))
        checkout = checkout_around(lineage[0])
        candidates = [checkout, *lineage] if checkout else lineage
        root = next((c for c in candidates if (c / FLOW_FOLDER).is_dir()), candidates[0])
        checkout = checkout or root
        return cls(root, checkout, Path(_repository_of(str(checkout))))

    @cached_property
    def flow(self) -> Path:
        return self.root / FLOW_FOLDER

    @cached_property
    def team_contracts(self) -> list[Path]:
        """Where one may be, under either ending."""
        return [self.flow / "contract.yaml", self.flow / "contract.yml"]

    @cached_property
    def named_contracts(self) -> list[Path]:
        """The one that the user's environment names, if that is not the team's."""
        own = os.environ.get(CONTRACT_VARIABLE, "").strip()
        path = self.root / os.path.expanduser(own)
        return [path] if own and path not in self.team_contracts else []

    def installed_contracts(self) -> list[Path]:
        return list(filter(os.path.lexists, self.team_contracts))

    def places(self, path: str, cwd: Path) -> list[str]:
        """The path from the root, in any worktree: as it was written, and as its links lead.

        Outside the repository there are none. Beside a root that is not the top of its
        checkout, they start with `../`.
        """
        written = os.path.join(cwd, os.path.expanduser(path))
        both = os.path.normpath(written), os.path.realpath(written)
        spellings = dict.fromkeys(map(as_stored, dict.fromkeys(both)))
        found = [(spelling, self._root_above(spelling)) for spelling in spellings]
        places = (os.path.relpath(spelling, root) for spelling, root in found if root)
        return list(dict.fromkeys(map(slashed, places)))

    def root_at(self, cwd: Path) -> Path:
        """The root's counterpart in the worktree that the agent is in."""
        return Path(self._root_above(str(cwd)) or self.root)

    def confine(self, path: Path) -> Path:
        """A cloned repository must not reach the rest of the machine through a link."""
        real = Path(os.path.realpath(path))
        # Git's own folder holds hooks that run, and addresses with tokens.
        if not real.is_relative_to(self.checkout) or any(
            name.lower() == ".git" for name in real.parts[len(self.checkout.parts) :]
        ):
            raise FlowError(f"{self.label(path)} is a link that leads out of the project.")
        return path

    def label(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def _root_above(self, path: str) -> str | None:
        folder, below, checkout = path, None, str(self.checkout)
        is_inside = path.startswith(checkout + os.sep)
        while folder != below:
            if folder == checkout:
                return str(self.root)
            has_git = os.access(f"{folder}/.git", os.F_OK)
            is_worktree = has_git and _same(_repository_of(folder), self.repository)
            # By identity, because a file system may ignore letter case.
            if is_worktree or (not is_inside and _same(folder, self.checkout)):
                return os.path.join(folder, self.root.relative_to(self.checkout))
            folder, below = os.path.dirname(folder), folder
        return None


def checkout_around(folder: Path) -> Path | None:
    *_, top = _lineage(folder)
    return top if (top / ".git").exists() else None


def _lineage(start: Path) -> Iterator[Path]:
    """Up to the checkout. The home folder may be a dotfiles repository, so it is left out."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for folder in (start, *start.parents):
        if folder == home and folder != start:
            return
        yield folder
        if (folder / ".git").exists():
            return


def _repository_of(checkout: str) -> str:
    git = os.path.join(checkout, ".git")
    if not os.path.isfile(git):
        return git
    try:
        own = Path(checkout, os.fsdecode(Path(git).read_bytes()).removeprefix("gitdir:").strip())
        return os.path.realpath(own / os.fsdecode((own / "commondir").read_bytes()).strip())
    except (OSError, ValueError):
        return git  # A submodule shares nothing.


def _same(one: str, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False
