"""A contract, and where it is read from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowrail.errors import Problem
from flowrail.project import Project

if TYPE_CHECKING:
    from flowrail.contracts.clause import Clause


@dataclass(frozen=True)
class Scoring:
    """What a session's report is measured against."""

    window: int = 50
    drift_weights: tuple[float, ...] = (0.6, 0.4)
    drift_warning: float = 0.3
    drift_critical: float = 0.6
    theta_weights: tuple[float, ...] = (0.35, 0.25, 0.2, 0.2)
    deployment_threshold: float = 0.9
    p: float = 0.95
    delta: float = 0.1
    k: int = 3


@dataclass(frozen=True)
class Contract:
    """The project's and the user's together. Neither can lift what the other asks for."""

    names: tuple[str, ...] = ()
    clauses: tuple[Clause, ...] = ()
    scoring: Scoring = Scoring()
    version: str = ""
    problems: tuple[Problem, ...] = ()


def load_contract(project: Project) -> Contract:
    paths = [*project.installed_contracts(), *project.named_contracts]
    if not paths:
        return Contract()
    from flowrail.contracts.parsing import read_contract

    parts = [read_contract(project, path) for path in paths]
    return Contract(
        names=tuple(name for part in parts for name in part.names),
        clauses=tuple(clause for part in parts for clause in part.clauses),
        scoring=next((part.scoring for part in parts if part.names), Scoring()),
        version="".join(part.version for part in parts),
        problems=tuple(problem for part in parts for problem in part.problems),
    )
