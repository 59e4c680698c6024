"""Where a session stands in the workflow."""

from enum import StrEnum


class Phase(StrEnum):
    NONE = "none"
    PLANNING = "planning"
    PLANNED = "planned"
    IMPLEMENTING = "implementing"

    @property
    def locked(self) -> bool:
        return self in (Phase.PLANNING, Phase.PLANNED)
