"""`flowrail rules lint`, `import` and `export`. Each imports what it needs when it runs."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flowrail.cli.common import here, inventory_of, show, show_json
from flowrail.cli.options import JsonOption
from flowrail.engine.scaffold import adopt_shipped_rules
from flowrail.rules.host_memory import host_texts
from flowrail.rules.sources import PERSONAL, SWITCHES
from flowrail.text import columns, count, tokens_in
from flowrail.upkeep import changes
from flowrail.watching import Watch
from flowrail.workflow.sessions import ensure_ignored


class Target(StrEnum):
    AGENTS = "agents"
    CURSOR = "cursor"
    COPILOT = "copilot"


def lint(
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    min_score: Annotated[int, typer.Option(min=0, max=100, help="Fail below this score.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Check the rules, and score them. Exits 1 on an error."""
    from flowrail.upkeep import score
    from flowrail.upkeep.lint import lint as find_faults

    workspace = here()
    inventory = inventory_of(workspace)
    # What is personal would make the result differ from one machine to the next.
    catalog = workspace.catalog(inventory.packages, without=PERSONAL)
    findings = find_faults(catalog, inventory, workspace.config())
    memory = host_texts(workspace.project, Watch(), with_personal=False)
    scores = score.dimensions(catalog, findings, inventory, memory)
    total, errors = score.overall(scores), sum(found.fault.is_error for found in findings)
    cost = {
        "always": sum(tokens_in(rule.body) for rule in catalog.always),
        "dynamic": sum(tokens_in(rule.body) for rule in catalog.dynamic),
        "loaded_by_host": sum(map(tokens_in, memory)),
    }
    levels = ["error" if found.fault.is_error else "warning" for found in findings]
    if as_json:
        listed = [
            vars(f) | {"level": level, "fix": f.fault.fix}
            for f, level in zip(findings, levels, strict=True)
        ]
        parts = {
            name: {"score": part.score, "losses": [loss._asdict() for loss in part.losses]}
            for name, part in scores.items()
        }
        show_json({"findings": listed, "tokens": cost, "score": total, "dimensions": parts})
    else:
        for found, level in zip(findings, levels, strict=True):
            show(f"{found.path}:{found.line}: {level}: {found.message} [{found.code}]")
        show(
            f"{count(len(catalog.rules), 'rule')}: {count(errors, 'error')}, "
            f"{count(len(findings) - errors, 'warning')}",
            f"Tokens, roughly: {cost['always']:,} always on, {cost['dynamic']:,} dynamic, "
            f"{cost['loaded_by_host']:,} in files that Claude Code loads",
            f"Score: {total} ({score.grade(total)})",
        )
        for name, part in scores.items():
            losses = columns([(f"  -{loss.points}", loss.fix) for loss in part.losses])
            show(f"  {name} {part.score}", *losses)
    if errors or (strict and findings) or total < min_score:
        raise typer.Exit(1)


def import_file(
    file: Annotated[Path, typer.Argument(help="CLAUDE.md or AGENTS.md.")],
    apply: Annotated[bool, typer.Option("--apply", help="Write, and not just show.")] = False,
) -> None:
    """Split a long instruction file into a short core and dynamic rules."""
    from flowrail.upkeep.importing import plan_import

    workspace = here()
    project, inventory = workspace.project, inventory_of(workspace)
    catalog = workspace.catalog(inventory.packages)
    taken = {f"{rule.label.lower()}.md" for rule in catalog.rules.values()}
    taken |= {path.name.lower() for path in project.flow.glob("rules*/**/*.md")}
    plan = plan_import(Path(os.path.realpath(file.parent), file.name), inventory, taken)
    if not plan.changes:
        show(f"{file} has no section that could move. Nothing changed.")
        return
    show(*(line for change in plan.changes for line in changes.diff(project, change)))
    saved = plan.tokens_before - plan.tokens_after
    show(
        f"\nAlways loaded: about {plan.tokens_before:,} tokens before and {plan.tokens_after:,} "
        f"after. That saves {saved:,} ({saved / plan.tokens_before:.0%})."
    )
    if catalog.is_shipped:
        show("The shipped rules, which apply now, are copied into .flow/rules/always/ as well.")
    if not apply:
        show("Nothing was written. Add --apply, and then review the proposed signals.")
        return
    ensure_ignored(project.confine(project.flow))
    if catalog.is_shipped:
        adopt_shipped_rules(project)
    changes.apply(project, plan.changes)
    show(f"Wrote {count(len(plan.changes), 'file')}. For other agents: flowrail rules export")


def export(
    to: Annotated[list[Target] | None, typer.Option(help="The default is all three.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only fail if files are stale.")] = False,
) -> None:
    """Write the team's rules to AGENTS.md, and to Cursor's and Copilot's folders."""
    from flowrail.upkeep.exporting import TARGETS, exportable

    workspace = here()
    others = [name for name in SWITCHES if name != "packages"]
    catalog = workspace.catalog(inventory_of(workspace).packages, without=others)
    if catalog.problems:
        show(*map(str, catalog.problems), "Mend these first. Nothing was exported.")
        raise typer.Exit(1)
    project, rules = workspace.project, exportable(list(catalog.rules.values()))
    planned = (change for target in to or Target for change in TARGETS[target](project, rules))
    stale = [change for change in dict.fromkeys(planned) if change.before != change.after]
    if not stale:
        show("The exported files are up to date.")
    elif check:
        show(*(f"stale: {project.label(c.path)}" for c in stale), "Run: flowrail rules export")
        raise typer.Exit(1)
    else:
        changes.apply(project, stale)
        show(*(f"{'wrote' if c.after else 'removed'} {project.label(c.path)}" for c in stale))
