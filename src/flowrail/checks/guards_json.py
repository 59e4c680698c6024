"""The settings file of claude-code-guards, as settings of Flow's guards."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flowrail.checks.path_lists import PathList
from flowrail.config import MAX_BYTES
from flowrail.errors import FlowError, Problem
from flowrail.events import Action
from flowrail.expressions import verify_regex
from flowrail.globs import compile_pattern
from flowrail.project import Project
from flowrail.storage import read_text
from flowrail.text import did_you_mean

FILE = ".claude/guards.config.json"

# Having the file means having that tool's guards, at its defaults.
_ALWAYS_ON = {
    **dict.fromkeys(("trunk-commit", "trunk-edit", "guard-file"), Action.DENY),
    **dict.fromkeys(("temporary-script", "deploy-before-push"), Action.DENY),
    **dict.fromkeys(("inline-code", "direct-deploy"), Action.WARN),
}
# Comments and trailing commas, as editors allow them in settings.
_NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|,(?=(?:\s|//[^\n]*+)*+[\]}])')
_SWITCHES = {
    "requireVersionBump": "merge-version",
    "requireSpecPlan": "merge-spec-plan",
    "requireDocsSync": "merge-docs",
    "blockShellDelegation": "shell-delegation",
    "blockCheckoutBranch": "worktree-workflow",
}
_FIXED = {
    "worktree_branches": ("feat/", "fix/"),
    "feature_branches": ("feat/",),
    "spec_paths": PathList(("/docs/superpowers/specs/**/*.md",)),
    "plan_paths": PathList(("/docs/superpowers/plans/**/*.md",)),
    "docs_paths": PathList(("CLAUDE.md",)),
}


def _texts(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value or ""]
    if not all(isinstance(item, str) for item in items):
        raise FlowError("must be text, or a list of text.")
    return tuple(filter(None, items))


def _substrings(value: Any) -> PathList:
    """`db` is not in "feedback". One with a wildcard can only have been meant as a glob."""
    globs = tuple(text for text in _texts(value) if "*" in text)
    for glob in globs:
        compile_pattern(glob)
    plain = (text.removeprefix("./") for text in _texts(value) if text not in globs)
    return PathList(globs, tuple(map(_whole_words, plain)))


def _whole_words(text: str) -> str:
    start, end = (r"(?<![^\W_])" * text[:1].isalnum(), r"(?![^\W_])" * text[-1:].isalnum())
    return start + re.escape(text) + end


def _expressions(value: Any) -> PathList:
    for text in _texts(value):
        try:
            verify_regex(text)
        except FlowError as error:
            raise FlowError(f"is not a regular expression that Flow can use. {error}") from None
    return PathList(expressions=_texts(value))


def _edit_guard_files(value: Any) -> PathList:
    return _substrings([*_texts(value), ".gitignore", ".husky/"])


_KEYS: dict[str, tuple[str, Callable[[Any], object], object]] = {
    "protectedFiles": ("protected_paths", _substrings, []),
    "immutablePaths": ("immutable_paths", _substrings, []),
    "guardFiles": (
        "shell_guard_files",
        _expressions,
        r"guard(-edit)?\.cjs|deploy\.sh|settings(\.local)?\.json|\.husky|\.claude",
    ),
    "sshHost": ("deploy_hosts", _texts, None),
    "deployCommand": (
        "deploy_commands",
        lambda v: tuple(f"{t}*" for t in _texts(v)),
        "bash deploy",
    ),
    "docsSyncCorePaths": (
        "core_paths",
        _expressions,
        r"src/(engine|server|shared)/(engine|transport|types|config)\.ts",
    ),
    "worktreePath": ("worktree_folder", lambda value: "".join(_texts(value)), ".worktrees/"),
    "editGuardFiles": (
        "guard_files",
        _edit_guard_files,
        ["guard.cjs", "guard-edit.cjs", "deploy.sh"],
    ),
    "editAllowPaths": (
        "trunk_free_paths",
        _expressions,
        r"/(docs|\.claude|scripts)/|(CLAUDE|CHANGELOG|BACKLOG)\.md",
    ),
    "editBlockPaths": ("trunk_paths", _expressions, r"/(src|tests)/|package\.json"),
}


def location(project: Project) -> Path:
    return project.root / (os.environ.get("GUARDS_CONFIG_PATH") or FILE)


def load(project: Project) -> tuple[dict[str, Any], dict[str, Action | None], list[Problem]]:
    path = location(project)
    if not os.path.exists(path):
        return {}, {}, []
    label, text = project.label(path), ""
    faults: list[tuple[int, str]] = []
    try:
        text = read_text(project.confine(path) if label == FILE else path, MAX_BYTES)
        given = {**json.loads(_NOT_JSON.sub(r"\1", text))}
    except (FlowError, OSError, ValueError, TypeError, RecursionError) as error:
        cause = (
            "It must be a JSON object" if isinstance(error, TypeError) else str(error).rstrip(".")
        )
        given = {}
        faults.append((getattr(error, "lineno", 1), f"{cause}. Its defaults apply."))

    def report(key: str, message: str) -> None:
        faults.append((text.partition(f'"{key}"')[0].count("\n") + 1, f"`{key}` {message}"))

    values: dict[str, Any] = dict(_FIXED)
    actions: dict[str, Action | None] = dict(_ALWAYS_ON)
    for key, (name, convert, default) in _KEYS.items():
        try:
            values[name] = convert(given.get(key, default))
        except FlowError as error:
            values[name] = convert(default)
            report(key, str(error))
    for key, guard in _SWITCHES.items():
        actions[guard] = None if given.get(key) is False else Action.DENY
        if not isinstance(given.get(key, True), bool):
            report(key, "must be true or false.")
    for key in given:
        if key not in _KEYS | _SWITCHES and not key.startswith(("_", "$", "//")):
            report(key, f"is not a setting.{did_you_mean(key, [*_KEYS, *_SWITCHES])}")
    return values, actions, [Problem(label, line, message) for line, message in faults]
