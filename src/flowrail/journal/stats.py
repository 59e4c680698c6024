"""What the journal says of each rule, check and agent."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flowrail.journal.seals import Json
from flowrail.rules.catalog import Catalog
from flowrail.text import local_time

# The first word of a pick's reason tells its signal.
_SIGNALS = {"its": "check", "relevance": "model"}


@dataclass
class RuleStats:
    sent: int = 0
    tokens: int = 0
    why: dict[str, int] = field(default_factory=Counter)
    violations_before: int = 0
    """By an agent that had not been shown the rule."""
    violations_after: int = 0


@dataclass
class CheckStats:
    actions: dict[str, int] = field(default_factory=Counter)
    why: dict[str, int] = field(default_factory=Counter)


@dataclass
class ModelStats:
    calls: int = 0
    failed: int = 0
    seconds: float = 0.0
    usd: float = 0.0


@dataclass
class AgentStats:
    session: str
    agent: str
    type: str
    calls: int = 0
    verdicts: int = 0
    trust: float = 0.0


@dataclass
class HookStats:
    events: int
    p50_ms: float
    p99_ms: float
    max_ms: float


@dataclass
class Stats:
    first: str = ""
    last: str = ""
    sessions: int = 0
    tool_calls: int = 0
    rules: dict[str, RuleStats] = field(default_factory=dict)
    dead_rules: list[str] = field(default_factory=list)
    """Never sent, and never broken."""
    checks: dict[str, CheckStats] = field(default_factory=dict)
    silent_checks: list[str] = field(default_factory=list)
    models: dict[str, ModelStats] = field(default_factory=dict)
    hooks: dict[str, HookStats] = field(default_factory=dict)
    agents: list[AgentStats] = field(default_factory=list)
    days: dict[str, dict[str, int]] = field(default_factory=dict)
    """Each day's tool calls, by their worst verdict."""


def stats_of(entries: Iterable[Json], catalog: Catalog) -> Stats:
    tally = _Tally()
    for entry in entries:
        tally.add(entry)
    return tally.result(catalog)


def decision_of(verdicts: Iterable[Json]) -> str:
    actions = {verdict["action"] for verdict in verdicts}
    return next((action for action in ("deny", "ask", "warn") if action in actions), "pass")


def nearest_rank(ordered: Sequence[float], share: float) -> float:
    return ordered[math.ceil(share * len(ordered)) - 1]


class _Tally:
    def __init__(self) -> None:
        self._rules: defaultdict[str, RuleStats] = defaultdict(RuleStats)
        self._checks: defaultdict[str, CheckStats] = defaultdict(CheckStats)
        self._models: defaultdict[str, ModelStats] = defaultdict(ModelStats)
        self._milliseconds: defaultdict[str, list[float]] = defaultdict(list)
        self._days: defaultdict[str, dict[str, int]] = defaultdict(Counter)
        self._agents: dict[tuple[str, str], AgentStats] = {}
        self._sessions: set[str] = set()
        self._times: list[float] = []

    def add(self, entry: Json) -> None:
        self._sessions.add(entry["session"])
        self._times.append(entry["at"])
        if "ms" in entry:
            self._milliseconds[entry["event"]].append(entry["ms"])
        for sent in entry.get("sent", ()):
            rule, signal = self._rules[sent["rule"]], sent["why"].partition(" ")[0]
            rule.tokens += sent["tokens"]
            if not sent.get("continued"):
                rule.sent += 1
                rule.why[_SIGNALS.get(signal, signal)] += 1
        for verdict in entry.get("verdicts", ()):
            self._add_verdict(verdict)
        if entry["event"] == "model":
            model = self._models[f"{entry['purpose']} ({entry['model']})"]
            model.calls, model.failed = model.calls + 1, model.failed + bool(entry.get("error"))
            model.seconds, model.usd = model.seconds + entry["seconds"], model.usd + entry["usd"]
        if "call" in entry:
            self._add_call(entry)

    def _add_verdict(self, verdict: Json) -> None:
        check = self._checks[verdict.get("rule") or verdict["check"]]
        check.actions[verdict["action"]] += 1
        check.why[verdict["reason"].rsplit(" (see ", 1)[0]] += 1
        if "shown" in verdict:
            rule = self._rules[verdict["rule"]]
            rule.violations_after += verdict["shown"]
            rule.violations_before += not verdict["shown"]

    def _add_call(self, entry: Json) -> None:
        who, verdicts = (entry["session"], entry.get("agent", "main")), entry.get("verdicts", [])
        agent = self._agents.setdefault(who, AgentStats(*who, entry.get("agent_type", "main")))
        agent.calls, agent.verdicts = agent.calls + 1, agent.verdicts + len(verdicts)
        agent.trust = entry["trust"]
        self._days[local_time(entry["at"])[:10]][decision_of(verdicts)] += 1

    def result(self, catalog: Catalog) -> Stats:
        if not self._times:
            return Stats()
        checks = sorted(self._checks.items(), key=lambda item: -sum(item[1].actions.values()))
        live = (rule for rule in catalog.rules.values() if not rule.is_loaded_by_host)
        return Stats(
            first=local_time(min(self._times)),
            last=local_time(max(self._times)),
            sessions=len(self._sessions),
            tool_calls=sum(agent.calls for agent in self._agents.values()),
            rules=dict(sorted(self._rules.items(), key=lambda item: -item[1].tokens)),
            dead_rules=[rule.name for rule in live if rule.name not in self._rules],
            checks=dict(checks),
            silent_checks=self._silent(catalog),
            models=dict(self._models),
            hooks={event: _timing(sorted(ms)) for event, ms in self._milliseconds.items()},
            agents=sorted(self._agents.values(), key=lambda agent: agent.trust),
            days=dict(sorted(self._days.items())),
        )

    def _silent(self, catalog: Catalog) -> list[str]:
        return [rule.name for rule in catalog.enforcing if rule.name not in self._checks]


def _timing(ordered: Sequence[float]) -> HookStats:
    median, tail = nearest_rank(ordered, 0.5), nearest_rank(ordered, 0.99)
    return HookStats(len(ordered), median, tail, ordered[-1])
