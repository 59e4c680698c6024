"""The files that a team keeps: rules, settings, the contract and the gates."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from flowrail.checks.guards import GUARDS
from flowrail.checks.in_rules.examples import failures_of
from flowrail.checks.policy import Policy
from flowrail.doctor.results import Result, note, off, ok
from flowrail.engine.reports import rule_count
from flowrail.engine.scaffold import read_manifest
from flowrail.engine.workspace import Workspace
from flowrail.errors import Problem
from flowrail.onboarding import launcher
from flowrail.onboarding.detection import detect
from flowrail.onboarding.gates import SCRIPT, WORKFLOW
from flowrail.onboarding.git_hooks import hooks_of
from flowrail.onboarding.offers import managed_files
from flowrail.onboarding.updating import plan_update
from flowrail.rules.catalog import Catalog
from flowrail.text import first_few
from flowrail.upkeep.changes import text_if_there
from flowrail.upkeep.inventory import Inventory

_TOOL_FOLDERS = (".venv/bin", "node_modules/.bin")


def rules(workspace: Workspace, catalog: Catalog) -> Iterator[Result]:
    faults = list(_faults("rules", catalog.problems))
    for rule in catalog.enforcing:
        cure = f"Mend the check or the example in {rule.path}."
        failures = failures_of(rule, workspace.policy(), str(workspace.project.root))
        faults += (off("rules", f"{rule.name}: {failure}", cure) for failure in failures)
    yield from faults or [ok("rules", rule_count(catalog).removeprefix("Rules: "))]


def settings(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    config, policy, contract = workspace.settings()
    yield from _faults("settings", [*config.problems, *policy.problems])
    yield from _faults("contract", contract.problems)
    if not workspace.problems():
        yield ok("settings", "they are sound" + ", and so is the contract" * bool(contract.names))
    usual = Policy()
    lifted = [n for n, g in GUARDS.items() if g.action_under(usual) and not g.action_under(policy)]
    if lifted:
        cure = "`[guards]` in the settings decides that. `flowrail guards` lists them all."
        yield note("guards", f"switched off: {', '.join(lifted)}", cure)


def manifest(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    if not read_manifest(workspace.project):
        return
    latest = managed_files(detect(Inventory(workspace.terrain())))
    updates = plan_update(workspace.project, latest, keep_mine=False)
    if stale := [update.name for update in updates if update.outcome]:
        detail = f"out of date: {', '.join(first_few(stale, 5))}"
        yield note("manifest", detail, "`flowrail update` keeps your edits.")
    else:
        yield ok("manifest", "what Flow wrote is up to date")


def gates(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    project = workspace.project
    script, hooks = text_if_there(project, project.root / SCRIPT), list(hooks_of(project))
    if script is None:
        yield note("gates", "none are set up", "`flowrail init` proposes some.")
        return
    # A team with the workflow may have chosen it alone, unless hooks were once installed here.
    is_choice = (project.checkout / WORKFLOW).exists() and not launcher.is_installed(project)
    faults = [
        (note if is_choice else off)(
            "gates",
            f"{project.label(hook.path)} does not run them",
            f"Have it run: {hook.command}" if hook.obstacle else "Run `flowrail init --hooks`.",
        )
        for hook in hooks
        if not hook.has_gates
    ]
    if any(hook.has_gates for hook in hooks):
        if not (shutil.which("flowrail") or launcher.works(project)):
            faults.append(off("gates", "hooks find no `flowrail`", "Run `flowrail init --hooks`."))
        for program in dict.fromkeys(_missing_programs(project.root, script)):
            cure = f"Install it, or take its gate out of {SCRIPT}."
            faults.append(off("gates", f"`{program}` is not installed", cure))
    yield from faults
    if hooks and not faults:
        yield ok("gates", "git runs them before each commit and push")


def _missing_programs(root: Path, script: str) -> Iterator[str]:
    """They are looked for where the script looks. Nothing in it is run."""
    for line in re.findall(r"(?m)^\s*gate (?!install )(.+)", script):
        with suppress(ValueError):
            _, place, program, *_ = shlex.split(line, comments=True)
            own = [top / name for top in (root / place, root) for name in _TOOL_FOLDERS]
            path = os.pathsep.join([*map(str, own), os.environ.get("PATH", "")])
            is_named_plainly = program != "flowrail" and not re.search(r"[/$]", program)
            if is_named_plainly and not shutil.which(program, path=path):
                yield program


def _faults(subject: str, problems: Iterable[Problem]) -> Iterator[Result]:
    for problem in problems:
        yield off(subject, str(problem), f"Mend line {problem.line} of {problem.path}.")
