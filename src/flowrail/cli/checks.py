"""`flowrail check` and `flowrail rules test`."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from flowrail.checks.in_rules.code import checks_on
from flowrail.checks.terrain import Terrain
from flowrail.cli.common import here, show, show_json, whole_catalog
from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.git import Git
from flowrail.paths import slashed
from flowrail.rules.catalog import Catalog
from flowrail.rules.rule import Rule
from flowrail.text import count, did_you_mean
from flowrail.upkeep import revisions
from flowrail.upkeep.violations import BATCH, Survey, as_sarif, described, survey_on_all_cores

BROKEN, NOT_JUDGED = 1, 2


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(exists=True, help="Files or folders. All by default.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Judge what is staged.")] = False,
    base: Annotated[str | None, typer.Option(help="Judge what was added since this ref.")] = None,
    rule: Annotated[list[str] | None, typer.Option(help="Run only this rule's checks.")] = None,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
) -> None:
    """Run the rules' checks on files. Exits 1 on a deny, and 2 if a check could not run."""
    if sum([bool(paths), staged, base is not None]) > 1:
        raise typer.BadParameter("Give only one of PATHS, --staged and --base.")
    workspace = here()
    terrain = workspace.terrain()  # It remembers git's list of files.
    catalog = whole_catalog(workspace, terrain=terrain)
    try:
        rules = _chosen(catalog, rule or [])
        found = _revisions(terrain, rules, paths or [], staged, base)
        with _progress(found.total) as advance:
            result = survey_on_all_cores(rules, found, staged or base is not None, advance)
    except (FlowError, OSError) as error:
        show(f"flowrail: {error}", aside=True)
        raise typer.Exit(NOT_JUDGED) from None
    if output is Format.TEXT:
        _show_survey(result)
    elif output is Format.JSON:
        show_json(list(map(described, result.violations)))
    else:
        folders = workspace.project.root.relative_to(workspace.project.checkout).parts
        show_json(as_sarif(result.violations, "".join(f"{f}/" for f in folders)))
    faults = [*_faults(catalog), *result.faults]
    for line in *result.skipped, *faults:
        show(line, aside=True)
    is_broken = any(violation.check.action is Action.DENY for violation in result.violations)
    raise typer.Exit(BROKEN if is_broken else NOT_JUDGED * bool(faults))


def run_examples(
    names: Annotated[list[str] | None, typer.Argument(help="Rules. All by default.")] = None,
) -> None:
    """Run each rule's examples against its checks. Exits 1 if one fails."""
    from flowrail.checks.in_rules.examples import failures_of

    workspace = here()
    catalog, root = whole_catalog(workspace), str(workspace.project.root)
    failures = _faults(catalog)
    for fault in failures:
        show(fault)
    rules = _chosen(catalog, names or [])
    for rule in rules:
        own = list(failures_of(rule, workspace.policy(), root))
        outcome = "FAILED" if own else "passed" if rule.examples else "untested"
        show(f"{outcome:8}  {rule.name} ({count(len(rule.examples), 'example')})")
        for failure in own:
            show(f"          {failure}")
        failures += own
    if not rules:
        show("No rule has checks.")
    raise typer.Exit(bool(failures))


def _chosen(catalog: Catalog, names: Sequence[str]) -> list[Rule]:
    known = {rule.name: rule for rule in catalog.enforcing}
    for name in names:
        if name not in known:
            raise FlowError(f"No rule with checks is named `{name}`.{did_you_mean(name, known)}")
    return [known[name] for name in dict.fromkeys(names or known)]


def _faults(catalog: Catalog) -> list[str]:
    """A fault in one of Flow's own rules may have switched a check off."""
    return [str(problem) for problem in catalog.problems if ".flow/" in problem.path]


def _revisions(
    terrain: Terrain, rules: list[Rule], paths: list[Path], staged: bool, base: str | None
) -> revisions.Revisions:
    root, is_wanted = terrain.project.root, partial(checks_on, rules)
    if staged:
        return revisions.staged(Git(str(root)), is_wanted)
    if base is not None:
        return revisions.since(Git(str(root)), base, is_wanted)
    places: list[str] = []
    for path in map(os.path.realpath, paths or [root]):
        if not Path(path).is_relative_to(root):
            raise FlowError(f"{path} is outside the project.")
        files = terrain.files(path, False) if os.path.isdir(path) else [path]
        places += (slashed(file[len(str(root)) + 1 :]) for file in files)
    return revisions.whole_files(root, list(dict.fromkeys(places)), is_wanted)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], object]]:
    if total <= BATCH or not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield partial(progress.advance, progress.add_task("Checking", total=total))


def _show_survey(result: Survey) -> None:
    for found in result.violations:
        action = found.check.action.name.lower()
        show(str(found), f"  {action} [{found.rule.name}] {found.check.message}")
    actions = Counter(found.check.action for found in result.violations)
    totals = ", ".join(f"{actions[a]} {a.name.lower()}" for a in sorted(actions, reverse=True))
    show(f"{count(result.files, 'file')} checked: {totals or 'nothing found'}.")
