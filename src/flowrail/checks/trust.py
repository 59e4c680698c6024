"""How far an agent is trusted, going by its verdicts."""

from flowrail.events import Action

NEUTRAL = 0.5

_STEPS = {None: 0.01, Action.WARN: -0.02, Action.ASK: -0.03, Action.DENY: -0.05}
_KEPT_EACH_IDLE_MINUTE = 0.99
_TIERS = {"trusted": 0.8, "standard": 0.5, "probation": 0.3}


def after_rest(trust: float, seconds: float) -> float:
    return NEUTRAL + (trust - NEUTRAL) * _KEPT_EACH_IDLE_MINUTE ** int(max(0, seconds) / 60)


def after_verdict(trust: float, action: Action | None) -> float:
    return round(min(1.0, max(0.0, trust + _STEPS[action])), 4)


def tier_of(trust: float) -> str:
    return next((tier for tier, least in _TIERS.items() if trust >= least), "untrusted")
