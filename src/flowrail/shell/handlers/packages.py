"""The scripts of package.json and its kin, in one package or across a monorepo's."""

import glob
import itertools
import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from flowrail.shell.call import Call
from flowrail.shell.effects import Kind
from flowrail.shell.handlers.tasks import is_check, run_unread_task, upwards

MAX_PACKAGES = 300

_MANIFESTS = {"composer": ("composer.json", "scripts"), "deno": ("deno.json", "tasks")}
_FILTERS = ("-F", "--filter", "--workspace", "--scope")
_EVERY_PACKAGE = ("-r", "--recursive", "--workspaces")
_RUN_PROGRAMS_TOO = ("yarn", "pnpm", "bun")


class Package(NamedTuple):
    folder: str
    name: str
    scripts: dict[str, str]


def package_script(call: Call) -> None:
    manager = posixpath.basename(call.command.words[0])
    name, *rest = call.arguments.rest(0) or [""]
    if not name:
        if manager == "yarn" and not call.arguments.options and "run" not in call.command.words:
            call.run(["yarn", "install"])
        return
    name = {"t": "test", "tst": "test"}.get(name, name)
    cut = rest.index("--") if "--" in rest else len(rest)
    # npm keeps for itself the options before `--`.
    rest = [word for word in rest[:cut] if manager != "npm"] + rest[cut + 1 :]
    own = call.arguments if manager == "npm" else call.arguments.before(0)
    filters = own.values(*_FILTERS, *["-w"] * (manager == "npm"))
    is_spread = filters or own.has(*_EVERY_PACKAGE)
    packages = _members(call, filters) if is_spread else [_nearest(call, manager)]
    if _run_in(call, packages, name, rest):
        return
    is_program = call.shell.table.find(name) and name != "test"
    if manager in _RUN_PROGRAMS_TOO and (is_program or "." in name or not is_check(name)):
        scope = replace(call.scope, cwd=packages[0].folder) if is_spread and packages else None
        call.run(["node", name, *rest] if "." in name else [name, *rest], scope)
    else:
        run_unread_task(call, [name])


def yarn_workspace(call: Call) -> None:
    found = _members(call, call.operands[:1])
    scope = replace(call.scope, cwd=found[0].folder) if found else None
    call.run(["yarn", *call.arguments.rest(1)], scope)


def monorepo_task(call: Call) -> None:
    """Turborepo, Nx, Lerna and the like run a script in every package that has it."""
    arguments = call.arguments
    targets = ",".join(arguments.values("-t", "--target", "--targets")).split(",")
    is_nx = call.command.words[0].endswith("nx")
    packages = _members(call, arguments.values(*_FILTERS))
    for name in filter(None, targets if any(targets) else call.operands[: 1 if is_nx else None]):
        task = name.partition(":")[2] if is_nx and ":" in name else name.rpartition("#")[2]
        if not _run_in(call, packages, task, []):
            run_unread_task(call, [task])


def each_script(call: Call) -> None:
    """npm-run-all names scripts. concurrently takes commands, or `npm:` and a script."""
    package = _nearest(call, "npm")
    for word in call.operands:
        if call.command.words[0].endswith("concurrently") and not word.startswith("npm:"):
            call.run_text(word)
            continue
        wanted = word.removeprefix("npm:")
        for name in [name for name in package.scripts if fnmatchcase(name, wanted)] or [wanted]:
            if not _run_in(call, [package], name, []):
                run_unread_task(call, [name])


def _run_in(call: Call, packages: Sequence[Package], name: str, arguments: list[str]) -> bool:
    having = [package for package in packages if name in package.scripts]
    # Packages mostly share a script's text, and it is judged once.
    for package in {package.scripts[name]: package for package in having}.values():
        call.does(Kind.RUNS_CODE)
        scope = replace(call.scope, cwd=package.folder, scripted=True)
        for step, words in (f"pre{name}", []), (name, arguments), (f"post{name}", []):
            with call.trace.within_file(call.command, is_check(name)):
                if step in package.scripts:
                    call.run_text(f"{package.scripts[step]} {shlex.join(words)}".strip(), scope)
    return bool(having)


def _manifest(call: Call, path: str) -> dict[str, Any] | None:
    with suppress(ValueError, TypeError):
        return {**json.loads(call.read(path))}
    return None


def _package(folder: str, manifest: dict[str, Any], key: str = "scripts") -> Package:
    scripts = manifest[key] if isinstance(manifest.get(key), dict) else {}
    texts = {name: text for name, text in scripts.items() if isinstance(text, str)}
    return Package(folder, str(manifest.get("name", "")), texts)


def _nearest(call: Call, manager: str) -> Package:
    file, key = _MANIFESTS.get(manager, ("package.json", "scripts"))
    for folder in upwards(call.scope.cwd):
        if (manifest := _manifest(call, f"{folder}/{file}")) is not None:
            return _package(folder, manifest, key)
    return Package(call.scope.cwd, "", {})


def _members(call: Call, filters: list[str]) -> list[Package]:
    root, patterns = _workspace(call)
    files = (
        file
        for pattern in patterns
        for depth in dict.fromkeys(pattern.replace("**", stars) for stars in ("*", "*/*"))
        for file in glob.iglob(f"{glob.escape(root)}/{depth}/package.json")
    )
    found = [
        _package(posixpath.dirname(file), _manifest(call, file) or {})
        for file in itertools.islice(files, MAX_PACKAGES)
    ]
    wanted = [name.strip(".^{}/") for name in filters] or ["*"]
    return [
        package
        for package in found
        if any(
            fnmatchcase(f"/{s}", f"*/{w}") for s in (package.name, package.folder) for w in wanted
        )
    ]


def _workspace(call: Call) -> tuple[str, list[str]]:
    for folder in upwards(call.scope.cwd):
        listed = (_manifest(call, f"{folder}/package.json") or {}).get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        yaml = call.read(f"{folder}/pnpm-workspace.yaml")
        if patterns := re.findall(r"(?m)^\s*-\s*['\"]?([\w./*-]+)", yaml) or listed:
            return folder, list(map(str, patterns))
    return call.scope.cwd, []
