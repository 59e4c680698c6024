"""Whether Claude Code runs Flow at all, and whether Flow can reach a model."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator

from flowrail import __version__
from flowrail.contracts.judges import Judge
from flowrail.doctor.client_files import ClientFiles, plugins_folder
from flowrail.doctor.results import Result, note, off, ok
from flowrail.engine.workspace import Workspace
from flowrail.processes import on_path, outside_session, program_of
from flowrail.rules.catalog import Catalog

MAX_SECONDS = 20

_NO_CALLS = "Or set FLOW_RELEVANCE=off."


def plugin(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    client = ClientFiles(workspace.project)
    installed = [each for each in client.plugins() if each.id.startswith("flow@")]
    for fault in client.faults:
        yield off("plugin", fault, "Make it valid JSON. Claude Code cannot use it as it is.")
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID")
    if enabled := next((each for each in installed if each.enabled.value), None):
        yield ok("plugin", f"{enabled.id} {enabled.version} is enabled")
        if enabled.version != __version__:
            cure = "Update the older of the two, so that both judge alike."
            yield note("plugin", f"this `flowrail` is version {__version__}", cure)
    elif session_id and workspace.records(session_id).folder.is_dir():
        yield ok("plugin", "it is loaded in this session only, as with --plugin-dir")
    elif installed:
        name, file = installed[0].id, installed[0].enabled.file
        detail = f"{name} is disabled in {file}" if file else f"{name} is not enabled"
        yield off("plugin", detail, f"Run `claude plugin enable {name}`.")
    else:
        cure = "Run `claude plugin install flow --marketplace OWNER/REPO`, or give a clone's path."
        yield off("plugin", "it is not installed in Claude Code", cure)


def hook_switches(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    client = ClientFiles(workspace.project)
    if (switch := client.setting("disableAllHooks")).value is True:
        detail = "`disableAllHooks` is set, so no rule, lock or guard applies"
        yield off("hooks", detail, f"Take it out of {switch.file}.")
    if (policy := client.setting("allowManagedHooksOnly")).is_managed and policy.value is True:
        flows = (each for each in client.plugins() if each.id.startswith("flow@"))
        if not any(each.enabled.value and each.enabled.is_managed for each in flows):
            cure = f"Ask your administrator to add Flow to `enabledPlugins` in {policy.file}."
            yield off("hooks", "`allowManagedHooksOnly` keeps Flow's hooks from running", cure)


def launcher(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    in_settings = ClientFiles(workspace.project).setting("env", "FLOW_PYTHON").value
    if python := in_settings or os.environ.get("FLOW_PYTHON"):
        # A project's settings must not choose a program that is run, so it is only looked for.
        if not shutil.which(str(python)):
            yield off("launcher", f"FLOW_PYTHON ({python}) is no program", "Mend or unset it.")
        return
    attempts = plugins_folder().glob("data/flow-*/environments/*")
    latest = max((p for p in attempts if p.suffix != ".lock"), key=os.path.getmtime, default=None)
    if latest and latest.suffix == ".failed":
        cure = "Mend that, and restart Claude Code."
        yield off("launcher", latest.read_text(encoding="utf-8").strip(), cure)


def model(workspace: Workspace, catalog: Catalog) -> Iterator[Result]:
    """No model is called."""
    config = workspace.config()
    has_judge = any(isinstance(clause, Judge) for clause in workspace.contract().clauses)
    if not (catalog.rankable or has_judge):
        yield ok("model", "no rule or contract needs one")
    elif not config.relevance_enabled:
        lost = "the contract's judges are not enforced" if has_judge else "no model selects rules"
        cure = "To turn them on, see FLOW_RELEVANCE and `relevance.enabled`."
        yield (off if has_judge else note)("model", f"calls are off, so {lost}", cure)
    elif config.relevance_backend == "claude":
        yield _own_client()
    elif os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"):
        yield ok("model", "the api back end has a key, which was not tried")
    else:
        yield off("model", "the api back end has no key", f"Set ANTHROPIC_API_KEY. {_NO_CALLS}")


def _own_client() -> Result:
    pid = os.environ.get("CLAUDE_PID", "")
    program = on_path("claude") or program_of(int(pid) if pid.isdigit() else 0)
    if not program:
        return off("model", "`claude` is not on PATH", f"Put it there. {_NO_CALLS}")
    with tempfile.TemporaryDirectory() as neutral:  # The project's files must not configure it.
        asked = subprocess.run(
            [program, "auth", "status"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=neutral,
            env=outside_session(),
            timeout=MAX_SECONDS,
            check=False,
        )
    if asked.returncode:
        return off("model", "`claude` is not logged in", f"Run `claude auth login`. {_NO_CALLS}")
    return ok("model", "`claude` is logged in")
