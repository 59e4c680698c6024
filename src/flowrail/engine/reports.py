"""What the reporting commands and the CLI print."""

import time
from collections import Counter
from collections.abc import Iterable

from flowrail.config import Config
from flowrail.engine.relevance import undecided
from flowrail.engine.scene import Scene
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import Problem
from flowrail.events import Agent
from flowrail.phase import Phase
from flowrail.relevance.schedule import Run
from flowrail.rules.catalog import Catalog
from flowrail.rules.ledger import Ledger
from flowrail.rules.rule import Rule
from flowrail.text import columns, count, first_few, shorten
from flowrail.workflow.plan import unnumbered
from flowrail.workflow.transitions import possible_moves

MAX_ITEMS = 40
MAX_RULES = 70


def project_status(workspace: Workspace) -> list[str]:
    config, catalog = workspace.config(), workspace.catalog()
    rows = [
        (
            session_id[:8],
            entry.phase,
            entry.task_file,
            f"{count(len(entry.focus), 'item')} in focus" if entry.focus else "",
            "" if entry.is_live(time.time(), config.workflow_claim_hours) else "idle",
        )
        for session_id, entry in workspace.sessions(workspace.project.root).read().items()
    ]
    return [
        f"Project: {workspace.project.root}",
        rule_count(catalog),
        *[f"Notes: {len(catalog.notes)}"] * bool(catalog.notes),
        relevance_setting(config),
        *(f"Contract: {name}" for name in workspace.contract().names),
        *problems([*workspace.problems(), *catalog.problems]),
        f"Sessions with a task: {len(rows)}",
        *columns(rows),
    ]


def phase(standing: Standing) -> str:
    entry = standing.entry
    if not entry:
        lines = ["Phase: none. This session has no task, and writes are unlocked."]
    else:
        written = "" if standing.task_path.exists() else " (not written yet)"
        lines = [
            f"Phase: {entry.phase}. Writes are {'locked' if entry.phase.locked else 'unlocked'}.",
            f"Task: .flow/{entry.task_file}{written}",
            *([f"Forked from: {entry.parent}"] if entry.parent else []),
            *checklist(standing),
        ]
    return "\n".join([*lines, "Commands:", *possible_moves(standing.phase)])


def checklist(standing: Standing) -> list[str]:
    items = standing.items()
    if not items or not standing.entry:
        return []
    holders = standing.claimant.taken(standing.entries)
    states = {title: f"claimed by {session[:8]}" for title, session in holders.items()}
    states |= dict.fromkeys(standing.entry.focus, "in focus")
    rows = [
        (item.number, "done" if item.done else states.get(item.title, "open"), unnumbered(item))
        for item in items
        if not item.done or len(items) <= MAX_ITEMS
    ]
    table = columns([(number, state, shorten(title, 90)) for number, state, title in rows])
    progress = f"Plan: {sum(item.done for item in items)} of {len(items)} done"
    return [progress, *first_few(table, MAX_ITEMS)]


def rules(catalog: Catalog, ledger: Ledger, phase: Phase) -> str:
    """With each rule's state in this session. Those in use come first, should the list be cut."""

    def state(rule: Rule) -> str:
        if ledger.has_sent(rule):
            return "loaded"
        if not rule.is_for(Agent(), phase):
            return "in CLAUDE.md" if rule.is_loaded_by_host else "not for here"
        if rule.always or rule.name in ledger.selected:
            return "due"
        return "waiting" if rule.globs or rule.keywords or rule.relevance else "off"

    ordered = sorted(catalog.rules.values(), key=lambda rule: not ledger.has_sent(rule))
    table = columns([(shorten(r.name, 40), state(r), shorten(signals(r), 70)) for r in ordered])
    more = ["`flowrail rules list` shows them all."] if len(table) > MAX_RULES else []
    listed = first_few(table, MAX_RULES)
    return "\n".join([rule_count(catalog), *listed, *more, *problems(catalog.problems)])


def rule_count(catalog: Catalog) -> str:
    numbers = Counter(rule.source for rule in catalog.rules.values())
    source = ", ".join(f"{number} {name}" for name, number in numbers.items()) or "none"
    source += "; /flow:init makes the shipped ones yours" * catalog.is_shipped
    return f"Rules: {len(catalog.always)} always on, {len(catalog.dynamic)} dynamic ({source})"


def signals(rule: Rule) -> str:
    parts = [
        "always" if rule.always else ", ".join(rule.patterns),
        "" if rule.always else ", ".join(f'"{keyword}"' for keyword in rule.keywords),
        f"when: {rule.relevance}" if rule.relevance and not rule.always else "",
        count(len(rule.checks), "check") if rule.checks else "",
        f"under {rule.scope}" if rule.scope else "",
        f"for {', '.join(rule.audience)}" if rule.audience else "",
        f"in {', '.join(rule.phases)}" if rule.phases else "",
    ]
    return "; ".join(part for part in parts if part) or "no signal"


def problems(found: Iterable[Problem], heading: str = "Problems:") -> list[str]:
    lines = first_few([f"  {shorten(str(problem), 250)}" for problem in found], 10)
    return [heading, *lines] if lines else []


def relevance_setting(config: Config) -> str:
    if not config.relevance_enabled:
        return "Relevance pass: off"
    return (
        f"Relevance pass: {config.relevance_model}, and {config.relevance_checkpoint_model} at "
        f"checkpoints, through the {config.relevance_backend} back end"
    )


def rules_status(scene: Scene) -> str:
    schedule, config = scene.records.schedule, scene.config
    reasons = dict.fromkeys(schedule.chosen, "relevance pass")
    reasons |= {name: pick["why"] for name, pick in scene.ledger.selected.items()}
    rows = [
        (shorten(name, 40), "sent" if scene.ledger.has_sent(rule) else "not sent", shorten(why, 60))
        for name, why in reasons.items()
        if (rule := scene.catalog.named(name))
    ]
    worker = "running" if schedule.has_worker(config, scene.now) else "idle"
    facts = [
        ("worker", f"{worker}, with a signal waiting" if schedule.wanted else worker),
        ("runs", f"{schedule.runs} of {config.relevance_max_runs:g}"),
        ("undecided", count(len([*undecided(scene.catalog, scene.records)]), "rule")),
        ("watermark", f"byte {schedule.watermark:,} of the transcript"),
    ]
    lines = [
        f"Selected: {count(len(rows), 'dynamic rule')}",
        *first_few(columns(rows), 50),
        relevance_setting(config),
        *columns(facts),
        *(["Recent runs:", *columns(list(map(_run, schedule.log)))] if schedule.log else []),
        f"Engine: {'resident' if scene.resident else 'one process for each event'}",
        *problems(scene.problems),
    ]
    return "\n".join(lines)


def _run(run: Run) -> tuple[str, ...]:
    outcome = f"failed: {run['error']}" if run["error"] else ", ".join(run["chosen"]) or "none"
    started = time.strftime("%H:%M:%S", time.localtime(run["at"]))
    return started, run["model"], f"{run['seconds']} s", shorten(outcome, 100)
