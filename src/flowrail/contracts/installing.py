"""Putting a contract in a project, and taking it out. A file that was edited is never lost."""

import itertools
import os
from pathlib import Path

from flowrail.contracts.contract import Contract
from flowrail.contracts.parsing import MAX_BYTES, read_contract
from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.shipped import templates
from flowrail.storage import create_text, read_text


def install(project: Project, source: str, force: bool) -> list[str]:
    known = templates("contracts")
    path = known.get(source.lower()) or Path(source).absolute()
    if not path.exists():
        raise FlowError(f"`{source}` is no file and no template. They are {', '.join(known)}.")
    if not (contract := read_contract(project, path)).clauses:
        raise FlowError(_unusable(contract, source))
    text, target = read_text(path, MAX_BYTES), project.confine(project.team_contracts[0])
    if (present := project.installed_contracts()) and not force:
        raise FlowError(f"{project.label(present[0])} exists. Add --force to set it aside.")
    lines = [_remove(project, each) for each in present]
    create_text(target, text)
    return [*lines, f"Installed {project.label(target)}. It holds from the next event."]


def uninstall(project: Project) -> list[str]:
    lines = [_remove(project, path) for path in project.installed_contracts()]
    return lines or ["This project has no contract."]


def _unusable(contract: Contract, source: str) -> str:
    return "\n".join([f"{source} has nothing that Flow can enforce.", *map(str, contract.problems)])


def _remove(project: Project, path: Path) -> str:
    archive = project.confine(project.flow / "archive")
    shipped = [template.read_bytes() for template in templates("contracts").values()]
    if path.is_file() and not path.is_symlink() and path.read_bytes() in shipped:
        path.unlink()
        return f"Removed {project.label(path)}."
    names = (archive / f"contract-{number}.yaml" for number in itertools.count(1))
    aside = next(itertools.filterfalse(os.path.lexists, names))
    archive.mkdir(exist_ok=True)
    path.rename(aside)
    return f"Moved {project.label(path)} to {project.label(aside)}."
