"""The statistics as tables, which the terminal and the HTML report both show."""

from collections import Counter
from collections.abc import Mapping

from flowrail.checks.trust import tier_of
from flowrail.journal.stats import Stats
from flowrail.tables import Cell, Table
from flowrail.text import count, shorten

MAX_AGENTS = 10
MAX_REASONS = 3
ACTIONS = ("deny", "ask", "warn")


def headline(stats: Stats) -> str:
    totals = f"{count(stats.sessions, 'session')} and {count(stats.tool_calls, 'tool call')}"
    return f"{totals}, from {stats.first} to {stats.last}"


def tables_of(stats: Stats) -> list[Table]:
    tables = [_rules(stats), _checks(stats), _agents(stats), _models(stats), _hooks(stats)]
    return [table for table in tables if table.rows]


def _rules(stats: Stats) -> Table:
    rows = [
        (
            name,
            each.sent,
            each.tokens,
            each.violations_before,
            each.violations_after,
            _why(each.why),
        )
        for name, each in stats.rules.items()
    ]
    headings = ("Rule", "Sent", "Tokens", "Broken before", "Broken after", "Why it was sent")
    dead = f"Never sent or broken: {', '.join(stats.dead_rules)}" * bool(stats.dead_rules)
    return Table("Rules", headings, rows, dead)


def _checks(stats: Stats) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (name, *(each.actions.get(action, 0) for action in ACTIONS), _reasons(each.why))
        for name, each in stats.checks.items()
    ]
    silent = f"Never fired: {', '.join(stats.silent_checks)}" * bool(stats.silent_checks)
    return Table("Checks", ("Check", *map(str.title, ACTIONS), "Why"), rows, silent)


def _agents(stats: Stats) -> Table:
    rows = [
        (each.session[:8], each.type, each.calls, each.verdicts, each.trust, tier_of(each.trust))
        for each in stats.agents[:MAX_AGENTS]
    ]
    headings = ("Session", "Agent", "Calls", "Verdicts", "Trust", "Standing")
    note = f"The least trusted, of {len(stats.agents):,}" * (len(stats.agents) > MAX_AGENTS)
    return Table("Agents", headings, rows, note)


def _models(stats: Stats) -> Table:
    rows = [
        (name, each.calls, each.failed, each.seconds / each.calls, round(each.usd * 100, 4))
        for name, each in stats.models.items()
    ]
    headings = ("Purpose", "Calls", "Failed", "Mean seconds", "US cents")
    return Table("Model calls", headings, rows, "At list prices")


def _hooks(stats: Stats) -> Table:
    rows = [(name, *vars(e).values()) for name, e in stats.hooks.items()]
    note = "The engine's own time, without the client's or a process's start"
    return Table("Hook time", ("Event", "Events", "p50 ms", "p99 ms", "Most ms"), rows, note)


def _why(signals: Mapping[str, int]) -> str:
    return ", ".join(f"{signal} {number:,}" for signal, number in Counter(signals).most_common())


def _reasons(reasons: Mapping[str, int]) -> str:
    commonest = Counter(reasons).most_common(MAX_REASONS)
    return "\n".join(f"{number:,}x {shorten(reason, 90)}" for reason, number in commonest)
