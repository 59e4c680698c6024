"""What a guard is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from flowrail.checks.case import Case, quoted
from flowrail.checks.policy import Policy
from flowrail.events import Action, Verdict
from flowrail.shell.effects import Effect, Kind
from flowrail.text import first_few

DEFAULT = "default"


class Finding(NamedTuple):
    text: str
    at_most: Action = Action.DENY
    """Lower for one that may well be harmless."""


def finding(effect: Effect, what: str, at_most: Action = Action.DENY) -> Finding:
    where = ", in a script that this runs," * effect.command.scripted
    return Finding(f"{quoted(effect.command)}{where} {what}.", at_most)


@dataclass(frozen=True)
class Guard:
    name: str
    preset: str
    action: Action
    catches: str
    """For the reference page."""
    advice: str
    find: Callable[[Case], Iterable[Finding]]

    def action_under(self, policy: Policy) -> Action | None:
        is_on = self.preset == DEFAULT or self.preset in map(str.lower, policy.presets)
        return policy.actions.get(self.name, self.action if is_on else None)

    def check(self, case: Case, action: Action) -> Verdict | None:
        if not (findings := [*self.find(case)]):
            return None
        texts = first_few([found.text for found in dict.fromkeys(findings)], 3)
        action = min(action, max(found.at_most for found in findings))
        return Verdict(self.name, action, f"{' '.join(texts).rstrip('.')}. {self.advice}")


def each(kind: Kind, what: str) -> Callable[[Case], Iterator[Finding]]:
    return lambda case: (finding(effect, what) for effect in case.effects(kind))


def outside_scratch(case: Case, *kinds: Kind) -> list[Effect]:
    """Nothing that matters is kept in a temporary folder."""
    return [e for e in case.effects(*kinds) if not case.terrain.temporary_root(e.target)]
