"""The script of gates, which the git hooks and CI both run, and the workflow that calls it."""

import json
import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from flowrail.engine.scaffold import Files
from flowrail.onboarding.detection import Stack
from flowrail.onboarding.packages import Command, Kind
from flowrail.paths import slashed
from flowrail.project import Project
from flowrail.shipped import shipped

SCRIPT = ".flow/gates.sh"
WORKFLOW = ".github/workflows/flow.yml"
SOURCE_VARIABLE = "FLOWRAIL_SOURCE"

# What GitHub's Ubuntu image lacks, in the order in which it is needed.
_SETUP_STEPS = {
    "python": ["- uses: actions/setup-python@v5", '  with: { python-version: "3.x" }'],
    "uv": ["- run: pipx install uv"],
    "poetry": ["- run: pipx install poetry"],
    "node": ["- uses: actions/setup-node@v4", "  with: { node-version: lts/* }"],
    "pnpm": ["- run: npm install --global pnpm"],
    "yarn": ["- run: npm install --global --force corepack && corepack enable yarn"],
    "bun": ["- run: npm install --global bun"],
    "rust": ["- run: rustup component add clippy rustfmt"],
    "go": ["- uses: actions/setup-go@v5", "  with: { go-version: stable, cache: false }"],
    "golangci-lint": [
        "- run: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest"
    ],
}


class Gate(NamedTuple):
    name: str
    place: str
    command: Command

    def __str__(self) -> str:
        return shlex.join(["gate", self.name, self.place, *self.command])


def gates_of(stack: Stack) -> list[Gate]:
    return [Gate(k, p.place, p.gates[k]) for k in Kind for p in stack.packages if k in p.gates]


def script_files(stack: Stack) -> Files:
    gates = gates_of(stack)
    installs = [Gate("install", p.place, each) for p in stack.packages for each in p.install]
    lists = {
        "install": installs if gates else [],
        "commit": [gate for gate in gates if gate.name != Kind.TEST],
        "push": [gate for gate in gates if gate.name == Kind.TEST],
    }
    script = _filled("gates.sh", {name: [*map(str, each)] or [":"] for name, each in lists.items()})
    # A shell cannot read the script if git checks it out with CRLF.
    return {SCRIPT: script, ".flow/.gitattributes": "gates.sh text eol=lf\n"}


def workflow_files(stack: Stack) -> Files:
    project = stack.project
    tools = {tool for package in stack.packages if package.gates for tool in package.tools}
    steps = [line for tool, lines in _SETUP_STEPS.items() if tool in tools for line in lines]
    # JSON's strings are YAML's too. GitHub evaluates `${{` even in those.
    script = json.dumps(script_from_top(project), ensure_ascii=False).replace("${{", "${{ '${{' }}")
    workflow = _filled("workflow.yml", {"setup": steps, "script": [f"GATES: {script}"]})
    path = os.path.relpath(project.checkout / WORKFLOW, project.root)
    return {**script_files(stack), slashed(path): workflow}


def script_from_top(project: Project) -> str:
    """Git runs a hook at the top of the checkout, and the project's root may lie below that."""
    return f"./{(project.root / SCRIPT).relative_to(project.checkout).as_posix()}"


def _filled(template: str, slots: dict[str, list[str]]) -> str:
    """A slot is a line such as `# <setup>`. What fills it takes its indentation."""

    def lines() -> Iterator[str]:
        text = (shipped("templates") / "gates" / template).read_text(encoding="utf-8")
        for line in text.splitlines():
            indent, _, slot = line.partition("# <")
            yield from (indent + each for each in slots[slot[:-1]]) if slot else [line]

    return "\n".join(lines()) + "\n"
