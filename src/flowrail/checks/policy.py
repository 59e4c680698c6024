"""What the guards are set to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flowrail.checks.path_lists import PathList
from flowrail.errors import Problem
from flowrail.events import Action
from flowrail.shell.table import Table


def _paths(patterns: str) -> PathList:
    return PathList(tuple(patterns.split()))


@dataclass(frozen=True, eq=False)
class Policy:
    """Each field before `actions` is a key of `[guards]`."""

    presets: tuple[str, ...] = ()
    trunk_branches: tuple[str, ...] = ()
    protected_paths: PathList = field(default_factory=PathList)
    immutable_paths: PathList = field(default_factory=PathList)
    allowed_tools: tuple[str, ...] = ()
    large_edit_lines: int = 300
    trunk_paths: PathList = field(default=_paths("*"))
    trunk_free_paths: PathList = field(default=_paths("docs/ scripts/ .claude/ *.md"))
    guard_files: PathList = field(
        default=_paths(
            ".gitignore .husky/ .githooks/ .pre-commit-config.yaml lefthook.yml deploy.sh"
        )
    )
    shell_guard_files: PathList = field(default=_paths(".claude/ .husky/ .githooks/ deploy.sh"))
    worktree_branches: tuple[str, ...] = ("feat/", "feature/", "fix/")
    worktree_folder: str = ".worktrees/"
    deploy_commands: tuple[str, ...] = (
        *("deploy", "bash deploy", "sh deploy", "make deploy", "just deploy"),
        *("npm run deploy", "pnpm run deploy", "yarn deploy"),
    )
    deploy_hosts: tuple[str, ...] = ()
    changelog: str = "CHANGELOG.md"
    feature_branches: tuple[str, ...] = ("feat/", "feature/")
    spec_paths: PathList = field(default=_paths("**/specs/**/*.md"))
    plan_paths: PathList = field(default=_paths("**/plans/**/*.md"))
    core_paths: PathList = field(default_factory=PathList)
    docs_paths: PathList = field(default=_paths("CLAUDE.md AGENTS.md"))

    actions: Mapping[str, Action | None] = field(default_factory=dict)
    """For the guards that are set by name. None is off."""
    table: Table = field(default_factory=Table)
    problems: tuple[Problem, ...] = ()
