"""What lint can find, how much each costs, and how it is mended."""

from dataclasses import dataclass
from typing import NamedTuple


class Fault(NamedTuple):
    is_error: bool
    dimension: str
    points: int
    fix: str


FAULTS = {
    "broken": Fault(True, "compilability", 20, "Mend the line that is named."),
    "hidden-text": Fault(
        True, "compilability", 30, "Delete it, so that reviewers see what agents do."
    ),
    "injection": Fault(True, "compilability", 30, "Remove it, or quote it if it is an example."),
    "never-fires": Fault(
        False, "compilability", 10, "Give it a signal that can occur, or delete it."
    ),
    "dead-glob": Fault(False, "compilability", 3, "Correct the pattern, or remove it."),
    "contradiction": Fault(
        False, "enforceability", 15, "Keep one, or narrow each to its own files."
    ),
    "hedged": Fault(False, "enforceability", 4, "Say what to do, and name any exception."),
    "duplicate": Fault(False, "structure", 8, "Keep it in one place."),
    "costly": Fault(False, "structure", 8, "Cut it, or split it into dynamic rules by topic."),
    "long-section": Fault(False, "structure", 4, "Add headings, so that it can be sent in part."),
    "vague": Fault(False, "clarity", 4, "Name the file, command or limit that is meant."),
    "long-sentence": Fault(False, "clarity", 4, "Make it two or three sentences."),
}


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    code: str
    message: str

    @property
    def fault(self) -> Fault:
        return FAULTS[self.code]
