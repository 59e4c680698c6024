"""From a contract's file to its clauses. What is sound is kept, and the rest is named."""

from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from flowrail.conflicts import UNRESOLVED, conflict_line
from flowrail.contracts import operators
from flowrail.contracts.clause import Clause
from flowrail.contracts.constraints import Constraint
from flowrail.contracts.contract import Contract, Scoring
from flowrail.contracts.fields import Fields, TooLargeError
from flowrail.contracts.judges import Judge
from flowrail.errors import FlowError, Problem
from flowrail.events import Action
from flowrail.project import Project
from flowrail.storage import read_text
from flowrail.text import fingerprint

MAX_BYTES = 100_000
MAX_JUDGES = 5

Shares = tuple[float, ...]

_OPERATORS: dict[str, Callable[[Fields], Clause]] = {
    kind.name: kind
    for kind in (
        *(operators.Blocklist, operators.Allowlist, operators.MustPrecede, operators.MustState),
        *(operators.ContextBudget, operators.ProcessDrift, operators.RepetitionGuard, Judge),
    )
}
_AT_MOST = {"process_drift": 1, "repetition_guard": 1, "judge_predicate": MAX_JUDGES}
_REQUIRED = ("contractspec", "kind", "name", "description", "version")


def read_contract(project: Project, path: Path) -> Contract:
    label, line = project.label(path), 1
    try:
        if path.parent == project.flow:
            project.confine(path)
        text = read_text(path, MAX_BYTES)
        if not (conflict := conflict_line(text)):
            return parse_contract(text, label)
        line, cause = conflict, UNRESOLVED
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"This is not YAML: {error.problem}."
    except OSError as error:
        cause = f"{error.strerror}."
    except RecursionError:
        cause = "It nests too deeply."
    except (FlowError, TooLargeError, yaml.YAMLError) as error:
        cause = str(error).partition("\n")[0]
    return Contract(problems=(Problem(label, line, f"{cause} The contract is off."),))


def parse_contract(text: str, label: str) -> Contract:
    top = Fields(yaml.compose(text, yaml.SafeLoader), "The contract", label, None)
    if missing := [f"`{key}`" for key in _REQUIRED if not top.has(key)]:
        top.report("", f"The contract lacks {', '.join(missing)}.")
    if not top.has("dsl_version"):
        top.report("", 'Add `dsl_version: "0.4"`. Other tools read this as 0.3.')
    top.choice("dsl_version", "0.4", "0.3")
    top.choice("kind", "agent", "pipeline")
    top.expects("metadata")
    invariants = top.section("invariants")
    process = _process(invariants)
    constraints = _constraints([invariants, top.section("governance")], top.section("recovery"))
    drifts = [clause for clause in process if isinstance(clause, operators.ProcessDrift)]
    scoring = _scoring(top, drifts[0].window if drifts else None)
    clauses, names = (*process, *constraints), (top.text("name", label),)
    return Contract(names, clauses, scoring, fingerprint(text), tuple(top.problems()))


def _process(invariants: Fields) -> list[Clause]:
    clauses: list[Clause] = []
    for item in invariants.sections("process"):
        item.expects(*_OPERATORS)
        for fields in (f for key in item.given if key in _OPERATORS for f in item.sections(key)):
            alike = [clause for clause in clauses if clause.name == fields.name]
            try:
                if len(alike) == _AT_MOST.get(fields.name):
                    raise FlowError(f"A contract has at most {len(alike)}.")
                clause = _OPERATORS[fields.name](fields)
            except FlowError as error:
                fields.abandon(f"This `{fields.name}` is not enforced. {error}")
                continue
            match alike, clause:
                case [operators.Allowlist() as union], operators.Allowlist():
                    union.patterns += clause.patterns
                case _:
                    clauses.append(clause)
    return clauses


def _constraints(blocks: list[Fields], recovery: Fields) -> Iterator[Constraint]:
    raises = {
        "hard": recovery.choice("on_hard_violation", "raise", "log_and_continue") == "raise",
        "soft": recovery.choice("on_soft_violation", "log_and_continue", "raise") == "raise",
    }
    corrections = _corrections(recovery)
    for kind, gentler in ("hard", None), ("soft", Action.WARN):
        for fields in (fields for block in blocks for fields in block.sections(kind)):
            try:
                each = Constraint(fields, kind == "hard", Action.DENY if raises[kind] else gentler)
            except FlowError as error:
                fields.abandon(f"`{fields.text('name', kind)}` is not enforced. {error}")
                continue
            each.recovery = corrections.get(each.recovery, each.recovery)
            yield each


def _corrections(recovery: Fields) -> dict[str, str]:
    """What the agent is told, by the strategy's name."""
    corrections = {}
    for fields in recovery.sections("strategies"):
        if (kind := fields.text("type").lower()) == "inject_correction":
            corrections[fields.text("name")] = " ".join(fields.texts("actions"))
        else:
            fields.abandon(f"The strategy `{kind}` is not enforced. Only inject_correction is.")
    return corrections


def _scoring(top: Fields, window: int | None) -> Scoring:
    drift, reliability, bounds = map(top.section, ("drift", "reliability", "satisfaction"))
    given = int(drift.number("window", window or Scoring.window, 1, operators.MAX_WINDOW))
    if window and window != given:
        drift.report("window", f"`window` is not enforced. `process_drift` sets it to {window}.")
    mix, levels = drift.section("weights"), drift.section("thresholds")
    weights = reliability.section("weights")
    names = ("compliance", "drift", "stress" if weights.has("stress") else "event_freq")
    last = "recovery" if weights.has("recovery") else "recovery_success"
    return Scoring(
        window=window or given,
        drift_weights=_shares(mix, ("compliance", "distributional"), Scoring.drift_weights),
        drift_warning=levels.number("warning", Scoring.drift_warning, 0, 1),
        drift_critical=levels.number("critical", Scoring.drift_critical, 0, 1),
        theta_weights=_shares(weights, (*names, last), Scoring.theta_weights),
        deployment_threshold=reliability.number(
            "deployment_threshold", Scoring.deployment_threshold, 0, 1
        ),
        p=bounds.number("p", Scoring.p, 0, 1),
        delta=bounds.number("delta", Scoring.delta, 0, 1),
        k=int(bounds.number("k", Scoring.k, 1, 1_000)),
    )


def _shares(fields: Fields, keys: tuple[str, ...], defaults: Shares) -> Shares:
    return tuple(fields.number(k, default, 0, 1) for k, default in zip(keys, defaults, strict=True))
