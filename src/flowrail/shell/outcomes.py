"""How a command may end."""

from collections.abc import Iterable
from typing import NamedTuple

from flowrail.shell.effects import UNKNOWN
from flowrail.shell.scope import Scope, alternatives

MAX_OUTPUT = 100_000


class Outcome(NamedTuple):
    """The states that the shell may be in once a command has succeeded, or has failed."""

    passed: list[Scope]
    failed: list[Scope]
    output: str = ""
    is_sure: bool = False
    """It was a test, and its result is known."""


def either(outcomes: list[Outcome]) -> Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    return Outcome(
        alternatives(scope for outcome in outcomes for scope in outcome.passed),
        alternatives(scope for outcome in outcomes for scope in outcome.failed),
        joined(dict.fromkeys(outcome.output for outcome in outcomes)),
    )


def joined(outputs: Iterable[str]) -> str:
    present = [output for output in outputs if output]
    is_too_long = len(present) > 1 and sum(map(len, present)) > MAX_OUTPUT
    return UNKNOWN if is_too_long else "\n".join(present)
