"""The team's Flow rules, as the files that other agents read."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.globs import plain_globs
from flowrail.phase import Phase
from flowrail.project import Project
from flowrail.rules.outline import lines_of
from flowrail.rules.rule import EVERYONE, MAIN, Rule
from flowrail.rules.shelf import EXPORT_MARK, is_exported
from flowrail.upkeep.changes import Change, text_if_there

_START, _END = "<!-- FLOW:START", "<!-- FLOW:END -->"
# Codex reads the override in place of AGENTS.md. Claude Code drops comments unread.
_CODEX_START, _CODEX_END = "<!-- FLOW-CODEX:START", "FLOW-CODEX:END -->"
_ORIGIN = "Edit .flow/rules/, and run `flowrail rules export`."


def exportable(rules: Sequence[Rule]) -> list[Rule]:
    """Another agent has neither Flow's phases nor its subagents."""
    return [
        rule
        for rule in rules
        if rule.source in ("project", "packages", "shipped")
        and (not rule.audience or {EVERYONE, MAIN} & {*rule.audience})
        and (not rule.phases or {Phase.NONE, Phase.IMPLEMENTING} & {*rule.phases})
    ]


def agents_files(project: Project, rules: Sequence[Rule]) -> Iterator[Change]:
    # Claude Code may load this file for its subagents too.
    blocks = [_closed(rule.body) for rule in rules if rule.always and MAIN not in rule.audience]
    if index := [f"- `{rule.path}`: {_when(rule)}" for rule in rules if not rule.always]:
        blocks.append("\n".join(["Read each of these before the work that it is for:", "", *index]))
    text = "\n\n".join(["## Project rules", *blocks])
    text = re.sub(r"(FLOW(?:-CODEX)?):(START|END)", r"\1 \2", text)
    path = project.root / "AGENTS.md"
    block = f"{_START} {_ORIGIN} -->\n{text}\n{_END}"
    yield _with_block(project, path, block, (_START, _END), at_top=False)
    if (override := project.root / "AGENTS.override.md").exists():
        notice = f"{_ORIGIN}\nAGENTS.md applies too. Read it."
        block = f"{_CODEX_START} {notice}\n\n{text.replace('-->', '-- >')}\n{_CODEX_END}"
        yield _with_block(project, override, block, (_CODEX_START, _CODEX_END), at_top=True)


def _closed(body: str) -> str:
    """A fence or comment that a rule leaves open would swallow the block's end."""
    *_, after = lines_of(f"{body}\n.")
    return body + ("\n```" if after.is_code else " -->" if after.is_comment else "")


def _with_block(
    project: Project, path: Path, block: str, marks: tuple[str, str], at_top: bool
) -> Change:
    before = text_if_there(project, path)
    text, (start, end) = before or "", marks
    lines = list(lines_of(text))
    starts, ends = (
        [at for at, line in enumerate(lines) if line.is_comment and line.text.startswith(mark)]
        for mark in (start, end)
    )
    if len(starts) != len(ends) or len(starts) > 1 or starts > ends:
        raise FlowError(f"{project.label(path)} needs one `{start}`, and then one `{end}`.")
    if starts:
        kept = [line.text for line in lines]
        kept[starts[0] : ends[0] + 1] = [f"{block}\n"]
        return Change(path, before, "".join(kept))
    parts = [block, text.rstrip("\n")] if at_top else [text.rstrip("\n"), block]
    return Change(path, before, "\n\n".join(filter(None, parts)) + "\n")


def cursor_files(project: Project, rules: Sequence[Rule]) -> Iterator[Change]:
    def header(rule: Rule) -> list[str]:
        # Cursor reads these lines as they stand, and not as YAML.
        lines = [f"description: {_description(rule)}", f"globs: {','.join(_globs(rule))}"]
        return [*map(str.rstrip, lines), f"alwaysApply: {str(rule.always).lower()}"]

    return _folder(project, ".cursor/rules", ".mdc", rules, header)


def copilot_files(project: Project, rules: Sequence[Rule]) -> Iterator[Change]:
    def header(rule: Rule) -> list[str]:
        fields = {
            "description": _description(rule),
            "applyTo": "**" if rule.always else ",".join(_globs(rule)),
        }
        return [
            f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in fields.items() if text
        ]

    return _folder(project, ".github/instructions", ".instructions.md", rules, header)


def _folder(
    project: Project,
    name: str,
    suffix: str,
    rules: Sequence[Rule],
    header: Callable[[Rule], list[str]],
) -> Iterator[Change]:
    folder, wanted = project.root / name, {}
    for rule in rules:
        lines = ["---", *header(rule), "---", f"{EXPORT_MARK}. {_ORIGIN} -->", "", rule.body, ""]
        wanted[folder / f"{rule.name}{suffix}"] = "\n".join(lines)
    for path in dict.fromkeys([*wanted, *sorted(folder.rglob(f"*{suffix}"))]):
        is_ours = path.is_file() and is_exported(path.read_text("utf-8-sig", "replace"))
        if path in wanted and path.exists() and not is_ours:
            raise FlowError(
                f"{project.label(path)} was not exported by Flow. Rename it or the rule."
            )
        if is_ours or path in wanted:
            yield Change(path, text_if_there(project, path), wanted.get(path))


def _globs(rule: Rule) -> list[str]:
    """Neither tool has negations, so there a rule reaches the files that it leaves out too."""
    if rule.always or not rule.globs:
        return []
    patterns = [pattern for pattern in rule.patterns if not pattern.startswith("!")] or ["**"]
    return list(dict.fromkeys(rule.scope + glob for p in patterns for glob in plain_globs(p)))


def _description(rule: Rule) -> str:
    subjects = f"Work that involves {', '.join(rule.keywords)}" if rule.keywords else ""
    return re.sub(r"\s+", " ", ". ".join(filter(None, [rule.relevance.rstrip("."), subjects])))


def _when(rule: Rule) -> str:
    files = f"Files {', '.join(f'`{glob}`' for glob in _globs(rule))}" if _globs(rule) else ""
    return ". ".join(filter(None, [_description(rule), files]))


TARGETS = {"agents": agents_files, "cursor": cursor_files, "copilot": copilot_files}
