"""What Flow can add to a project. An entry in `OFFERS` gives `init` and `update` its files."""

import shlex
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from flowrail.engine import scaffold
from flowrail.engine.scaffold import Files
from flowrail.onboarding import gates, launcher
from flowrail.onboarding.detection import Stack
from flowrail.onboarding.git_hooks import hooks_of
from flowrail.onboarding.packages import Kind
from flowrail.project import Project
from flowrail.text import columns, count, first_few

MAX_GATES_SHOWN = 20


class Offer(NamedTuple):
    """Its name in `OFFERS` is the flag that accepts it."""

    summary: str
    files: Callable[[Stack], Files]
    advice: str = ""
    """Shown once a file of its own has been written."""


def _fitting_rules(stack: Stack) -> Files:
    """An optional rule fits if it is named for one of the project's languages."""
    names = [language.lower() for language in stack.languages]
    names += ["workspace"] * bool(stack.workspaces)
    paths = [f"{scaffold.DYNAMIC}{name}.md" for name in names]
    return {path: text for path, text in scaffold.optional_rules().items() if path in paths}


OFFERS = {
    "rules": Offer("rules for what was detected", _fitting_rules),
    "hooks": Offer("the gates as git hooks, beside those that you have", gates.script_files),
    "ci": Offer(
        "the gates as a GitHub workflow",
        gates.workflow_files,
        f"For CI, set the repository variable {gates.SOURCE_VARIABLE} to git+URL@COMMIT of Flow.",
    ),
}


def managed_files(stack: Stack) -> Files:
    """Every file that Flow may have written, as it would write it today."""
    files = scaffold.base_files() | scaffold.shipped_rules() | scaffold.optional_rules()
    for offer in OFFERS.values():
        files.update(offer.files(stack))
    # A package whose manifest cannot be read would lose its gates.
    unsure = gates.workflow_files(stack) if stack.problems else {}
    return {path: text for path, text in files.items() if path not in unsure}


def accept(stack: Stack, names: Collection[str], dry_run: bool) -> Iterator[str]:
    project, offers = stack.project, [OFFERS[name] for name in names]
    wanted = {path: text for offer in offers for path, text in offer.files(stack).items()}
    new, known = scaffold.absent(project, wanted), scaffold.read_manifest(project)
    if not dry_run:
        scaffold.create_files(project, new)
    for path in wanted:
        if path in new:
            yield f"{'Would write' if dry_run else 'Wrote'} {path}"
        elif path not in known:
            yield f"Left {path} alone: it exists, and Flow did not write it."
    if "hooks" in names:
        yield from _install_hooks(project, dry_run)
    for offer in offers:
        if offer.advice and new.keys() & offer.files(stack).keys():
            yield offer.advice


def _install_hooks(project: Project, dry_run: bool) -> Iterator[str]:
    if not (hooks := list(hooks_of(project))):
        yield "No hooks were installed, because this is not a git repository."
    elif not dry_run:
        launcher.install(project)
    for hook in hooks:
        label = project.label(hook.path)
        if hook.has_gates:
            continue
        if hook.obstacle:
            yield f"NOT installed in {label}: {hook.obstacle}. Have it run: {hook.command}"
            continue
        if not dry_run:
            hook.install()
        yield f"{'Would add' if dry_run else 'Added'} the gates to {label}"
        if hook.is_lefthooks:
            yield f"  lefthook will write that file anew. To last, give it a job: {hook.command}"


def findings(stack: Stack) -> Iterator[str]:
    languages = (f"{name} ({count(n, 'file')})" for name, n in stack.languages.most_common())
    yield f"Languages: {', '.join(languages) or 'none found'}"
    if stack.workspaces:
        yield f"Workspaces: {', '.join(stack.workspaces)}"
    rows = [(gate.name, gate.place, shlex.join(gate.command)) for gate in gates.gates_of(stack)]
    yield "Gates:"
    yield from first_few(columns([("rules", ".", "flowrail check"), *rows]), MAX_GATES_SHOWN)
    if lacking := [kind for kind in Kind if not any(row[0] == kind for row in rows)]:
        yield f"No tool was found for: {', '.join(lacking)}"
    yield from (f"Left out: {problem}" for problem in stack.problems)


def proposal(stack: Stack, accepted: Collection[str]) -> list[str]:
    """A file that Flow wrote and the user deleted is not proposed again."""
    project, known = stack.project, scaffold.read_manifest(stack.project)
    rows = []
    for name, offer in OFFERS.items():
        new = [path for path in scaffold.absent(project, offer.files(stack)) if path not in known]
        if name == "hooks":
            new += [project.label(hook.path) for hook in hooks_of(project) if not hook.has_gates]
        if new and name not in accepted:
            rows += [(f"--{name}", offer.summary), *(("", f"  {path}") for path in new)]
    heading = "Proposed. Accept with `flowrail init` and these flags, or --all:"
    return [heading, *columns(rows)] if rows else []
