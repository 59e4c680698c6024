"""Every probe, in the order of the report. One that fails does not stop the others."""

from collections.abc import Callable, Iterable

from flowrail.doctor import installation, project_files, samples, state
from flowrail.doctor.results import Result, off
from flowrail.engine.workspace import Workspace
from flowrail.redaction import excerpt
from flowrail.rules.catalog import Catalog

Probe = Callable[[Workspace, Catalog], Iterable[Result]]

PROBES: dict[str, Probe] = {
    "samples": samples.decisions,
    "plugin": installation.plugin,
    "hooks": installation.hook_switches,
    "launcher": installation.launcher,
    "model": installation.model,
    "rules": project_files.rules,
    "settings": project_files.settings,
    "manifest": project_files.manifest,
    "gates": project_files.gates,
    "state": state.folders,
    "sessions": state.sessions,
    "journal": state.journal,
}


def examine(workspace: Workspace, catalog: Catalog) -> list[Result]:
    results: list[Result] = []
    for subject, probe in PROBES.items():
        try:
            results.extend(probe(workspace, catalog))
        except Exception as error:
            cause = excerpt(str(error) or repr(error), 300)
            results.append(off(subject, cause, "Mend that, and run `flowrail doctor` again."))
    return results
