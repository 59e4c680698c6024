"""When a session's background passes run, and what they have found."""

from dataclasses import dataclass, field
from typing import TypedDict

from flowrail.config import Config

MAX_LOGGED_RUNS = 10
_LEASE_SLACK_SECONDS = 15


class Run(TypedDict):
    at: float
    seconds: float
    model: str
    chosen: list[str]
    unknown: list[str]
    error: str


@dataclass
class Schedule:
    wanted: bool = False
    """Something has happened since the last pass began."""
    lease_until: float = 0.0
    """Until then a worker is at it. A worker that dies just lets its lease run out."""
    last_started: float = 0.0
    runs: int = 0
    watermark: int = 0
    """How many bytes of the transcript have been judged."""
    unjudged: list[str] = field(default_factory=list)
    """Prompts that may not have reached the transcript yet."""
    chosen: list[str] = field(default_factory=list)
    log: list[Run] = field(default_factory=list)

    def is_capped(self, config: Config) -> bool:
        return self.runs >= config.relevance_max_runs

    def has_worker(self, config: Config, now: float) -> bool:
        # A lease from too far ahead means that the clock was set back.
        return now < self.lease_until <= now + _lease_seconds(config) + 1

    def renew_lease(self, config: Config, now: float) -> None:
        self.lease_until = now + _lease_seconds(config)

    def seconds_to_wait(self, config: Config, now: float) -> float:
        self.last_started = min(self.last_started, now)
        return max(0, self.last_started + config.relevance_interval_seconds - now)

    def record(self, run: Run) -> None:
        self.chosen = list(dict.fromkeys([*self.chosen, *run["chosen"]]))
        self.log = [*self.log, run][-MAX_LOGGED_RUNS:]


def _lease_seconds(config: Config) -> float:
    longest_step = max(config.relevance_interval_seconds, config.relevance_timeout_seconds)
    return longest_step + _LEASE_SLACK_SECONDS
