"""A `flowrail` for git's hooks, which do not see the one in the agent's shell.

It holds this machine's paths, so it lives in `.git/`. One that is on PATH comes first.
"""

import shlex
import subprocess
from pathlib import Path

from flowrail.onboarding.git_files import create_program, git_folder, has_git, text_at
from flowrail.processes import module_command, module_environment
from flowrail.project import Project
from flowrail.storage import rewrite_text

_SCRIPT = """\
#!/bin/sh
[ -x {python} ] && [ -d {source} ] && PYTHONPATH={source} exec {command} "$@"
echo "Flow: the rules gate DID NOT RUN, because Flow has moved. Run: flowrail update" >&2
"""


def install(project: Project) -> None:
    """Each version of the plugin has a folder of its own, so this replaces an older launcher."""
    command, source = module_command("flowrail"), module_environment()["PYTHONPATH"]
    text = _SCRIPT.format(
        python=shlex.quote(command[0]), source=shlex.quote(source), command=shlex.join(command)
    )
    if not create_program(path := _path(project), text) and text_at(path) != text:
        rewrite_text(path, text)


def is_installed(project: Project) -> bool:
    return has_git(project) and _path(project).exists()


def works(project: Project) -> bool:
    if not is_installed(project):
        return False
    return bool(
        subprocess.run([_path(project), "--version"], capture_output=True, check=False).stdout
    )


def _path(project: Project) -> Path:
    return git_folder(project, "--git-common-dir") / "flow/flowrail"
