"""What the analysis finds.

A value is plain text, in which a mark stands for any part that only running the command would
tell. A path keeps its wildcards, and `**` means any depth.
"""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from flowrail.errors import FlowError
from flowrail.paths import as_stored, resolved, slashed

UNKNOWN = "\ue000"
DOWNLOADED = "\ue001"
"""Unknown, and from the network."""

MAX_SHOWN_WORDS = 60

_MARKS = re.compile(f"[{UNKNOWN}{DOWNLOADED}]")


class UnreadableError(FlowError):
    """The text is past a limit, or is not valid."""


class InvalidSyntaxError(UnreadableError):
    pass


def is_known(value: str) -> bool:
    return UNKNOWN not in value and DOWNLOADED not in value


def shown(value: str) -> str:
    return _MARKS.sub("…", value)


class Kind(StrEnum):
    """Each value is also a verb in the table of programs."""

    READS = "reads"
    WRITES = "writes"
    REPLACES = "replaces"
    MOVES = "moves"
    DELETES = "deletes"
    DELETES_TREE = "deletes-tree"
    CHANGES_ACCESS = "changes-access"
    CHANGES_TREE_ACCESS = "changes-tree-access"
    CHANGES_REPOSITORY = "changes-repository"
    INSTALLS = "installs"

    RUNS_CODE = "runs-code"
    """Code that is expected to leave the project alone, such as tests."""
    UNKNOWN = "unknown"
    UNREADABLE = "unreadable"

    DISCARDS_WORK = "discards-work"
    OVERWRITES_WORK = "overwrites-work"
    """It discards work only if the path has uncommitted changes."""
    FORCE_PUSHES = "force-pushes"
    REWRITES_HISTORY = "rewrites-history"
    BYPASSES_HOOKS = "bypasses-hooks"
    RUNS_DOWNLOAD = "runs-download"
    DESTROYS_DATA = "destroys-data"
    DESTROYS_SYSTEM = "destroys-system"
    DESTROYS_CONTAINERS = "destroys-containers"
    DESTROYS_INFRASTRUCTURE = "destroys-infrastructure"
    SCHEDULES = "schedules"
    FORGES_EVENTS = "forges-events"
    DISABLES_FLOW = "disables-flow"
    DECIDES = "decides"
    RUNS_SCRIPT = "runs-script"
    DELEGATES = "delegates"
    INLINES_CODE = "inlines-code"
    COMMITS = "commits"
    ADDS_WORKTREE = "adds-worktree"

    # These are about a branch, a host, a patch or a prompt, which is the effect's subject.
    SWITCHES_TO = "switches-to"
    CREATES_BRANCH = "creates-branch"
    RESETS_BRANCH = "resets-branch"
    DELETES_BRANCH = "deletes-branch"
    DELETES_REMOTE_BRANCH = "deletes-remote-branch"
    PUSHES = "pushes"
    REBASES = "rebases"
    MERGES = "merges"
    ALTERS_HOST = "alters-host"
    PATCHES = "patches"
    PROMPTS = "prompts"


WITH_SUBJECT = frozenset(list(Kind)[list(Kind).index(Kind.SWITCHES_TO) :])
WRITING = frozenset({Kind.WRITES, Kind.REPLACES})
REMOVING = frozenset({Kind.MOVES, Kind.DELETES, Kind.DELETES_TREE})
CHANGING = WRITING | REMOVING | {Kind.CHANGES_ACCESS, Kind.CHANGES_TREE_ACCESS}


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    cwd: str
    scripted: bool = False
    """It stands in a script or a task on disk, and not in what the agent typed."""

    def __hash__(self) -> int:
        # A command with thousands of operands has as many effects, and each is hashed.
        return hash((self.words[:8], self.words[-1:], self.cwd))

    def __str__(self) -> str:
        words = map(shown, self.words[:MAX_SHOWN_WORDS])
        return " ".join(w if re.fullmatch(r"\S+", w) else shlex.quote(w) for w in words)


@dataclass(frozen=True)
class Effect:
    kind: Kind
    path: str
    """Absolute, unless it starts with a mark. For an effect on no file, where the command runs."""
    command: Command
    subject: str = ""

    @cached_property
    def target(self) -> str:
        """Writing follows a link. Removing one leaves what it leads to."""
        if not is_known(self.path[0]):
            return self.path
        if self.kind not in REMOVING:
            return resolved(self.path)
        folder, name = os.path.split(self.path)
        return slashed(as_stored(os.path.join(os.path.realpath(folder), name)))


Pipeline = Sequence[Sequence[Command]]
"""The commands of each stage. A wrapper and what it runs are in the same one."""


@dataclass(frozen=True)
class Analysis:
    commands: tuple[Command, ...]
    effects: tuple[Effect, ...]
    contents: Mapping[str, str] = field(default_factory=dict)
    """What the files that it writes will hold."""
    outlives_call: bool = False
    pipelines: Sequence[Pipeline] = ()
