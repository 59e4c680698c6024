"""Drift and Theta for a session, from what its steps recorded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from flowrail.contracts.contract import Scoring
from flowrail.contracts.monitor import Observation

_HARD_SHARE = 0.7


@dataclass(frozen=True)
class Report:
    steps: int
    hard_compliance: float
    soft_compliance: float
    mean_jsd: float
    latest_jsd: float
    drift: float
    drift_level: str
    violations: dict[str, int]
    recovered: int
    unrecovered: int
    penalties: float
    theta: float
    is_deployable: bool
    is_satisfied: bool


def report_on(steps: Sequence[Observation], scoring: Scoring) -> Report:
    hard, soft = _mean_share(s.hard for s in steps), _mean_share(s.soft for s in steps)
    compliance = _HARD_SHARE * hard + (1 - _HARD_SHARE) * soft
    divergences = [step.drift for step in steps if step.drift is not None] or [0.0]
    violations = Counter(name for step in steps for name in step.violations)
    recovered = [taken for step in steps for taken in step.recovered]
    unrecovered = sum(step.unrecovered for step in steps)
    penalties = sum(step.penalty for step in steps)
    terms = (
        compliance,
        1 - fmean(divergences),
        1 / (1 + violations.total()),
        _mean_share([[len(recovered), len(recovered) + unrecovered]]),
    )
    theta = round(min(1, max(0, _weighed(scoring.theta_weights, terms) - penalties)), 4)
    drift = round(_weighed(scoring.drift_weights, (1 - compliance, divergences[-1])), 4)
    levels = {"critical": scoring.drift_critical, "warning": scoring.drift_warning}
    is_prompt = not unrecovered and max(recovered, default=0) <= scoring.k
    return Report(
        steps=len(steps),
        hard_compliance=round(hard, 4),
        soft_compliance=round(soft, 4),
        mean_jsd=round(fmean(divergences), 4),
        latest_jsd=divergences[-1],
        drift=drift,
        drift_level=next((level for level, least in levels.items() if drift >= least), "normal"),
        violations=dict(violations.most_common()),
        recovered=len(recovered),
        unrecovered=unrecovered,
        penalties=round(penalties, 4),
        theta=theta,
        is_deployable=theta >= scoring.deployment_threshold,
        is_satisfied=hard >= scoring.p and round(1 - soft, 9) <= scoring.delta and is_prompt,
    )


def _mean_share(pairs: Iterable[Sequence[int]]) -> float:
    """A step at which nothing was asked counts as compliant."""
    return fmean([kept / total if total else 1 for kept, total in pairs] or [1])


def _weighed(weights: Sequence[float], terms: Sequence[float]) -> float:
    return sum(weight * term for weight, term in zip(weights, terms, strict=True))
