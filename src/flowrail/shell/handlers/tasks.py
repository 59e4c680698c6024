"""Package scripts, make targets and just recipes: read where they can be, else known by name."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known
from flowrail.shell.recipes import Recipes

_CHECK = re.compile(
    r"(?i)(?<![a-z])(tests?|specs?|e2e|lint|checks?|type-?check|types|tsc|vet|verify|validate"
    r"|cov(erage)?|bench(mark)?s?|audit|analy[sz]e|build|compile|assemble|help|py\d+)(?![a-z])"
)
_CHANGE = re.compile(
    r"(?i)(?<![a-z])(fix|write|update|gen(erate)?|snap(shots?)?|docs?|release|publish|deploy"
    r"|reset|migrate|seed|apply)(?![a-z])"
)
_MANIFESTS = {"composer": ("composer.json", "scripts"), "deno": ("deno.json", "tasks")}
_ELSEWHERE = ("-r", "--recursive", "-F", "--filter", "-w", "--workspace", "--workspaces")


def is_check(name: str) -> bool:
    """Tests, linters and builds are expected to leave the project as it is."""
    return bool(_CHECK.search(name)) and not _CHANGE.search(name)


def run_unread_task(call: Call, names: Sequence[str]) -> None:
    words = " ".join(call.arguments.words)
    fixes = re.search(r"(?<!\S)(--fix|--write|--update\S*|-u)(?!\S)", words)
    is_trusted = names and all(map(is_check, names)) and not fixes
    call.does(Kind.RUNS_CODE if is_trusted else Kind.UNKNOWN)


def package_script(call: Call) -> None:
    manager = posixpath.basename(call.command.words[0])
    name, *rest = call.arguments.rest(0) or [""]
    own = call.arguments.before(0) if manager != "npm" else call.arguments
    if not name:
        return
    folder, scripts = _scripts(call, *_MANIFESTS.get(manager, ("package.json", "scripts")))
    name = {"t": "test", "tst": "test"}.get(name, name)
    if "--" in rest or manager == "npm":
        # npm keeps for itself the options before `--`.
        cut = rest.index("--") if "--" in rest else len(rest)
        rest = [w for w in rest[:cut] if manager != "npm" or w[:1] != "-"] + rest[cut + 1 :]
    if own.has(*_ELSEWHERE):
        run_unread_task(call, [name])
    elif name in scripts:
        call.does(Kind.RUNS_CODE)
        scope = replace(call.scope, cwd=folder, scripted=True)
        for step, words in (f"pre{name}", []), (name, rest), (f"post{name}", []):
            with call.trace.within_file(call.command, is_check(name)):
                if step in scripts:
                    call.run_text(f"{scripts[step]} {shlex.join(words)}".strip(), scope=scope)
    elif manager in ("yarn", "pnpm", "bun") and (re.search(r"[./]", name) or not is_check(name)):
        call.run([name, *rest] if "." not in name else ["node", name, *rest])
    elif manager in ("yarn", "pnpm", "bun") and name != "test" and call.shell.table.find(name):
        call.run([name, *rest])
    else:
        run_unread_task(call, [name])


def _scripts(call: Call, manifest: str, key: str) -> tuple[str, dict[str, str]]:
    for folder in _upwards(call.scope.cwd):
        with suppress(ValueError, AttributeError):
            scripts = json.loads(call.read(f"{folder}/{manifest}")).get(key, {})
            return folder, {name: text for name, text in scripts.items() if isinstance(text, str)}
    return call.scope.cwd, {}


def _upwards(folder: str) -> Iterator[str]:
    while is_known(folder) and folder != (parent := posixpath.dirname(folder)):
        yield folder
        folder = parent


def make(call: Call) -> None:
    names = call.arguments.values("-f", "--file") or ["GNUmakefile", "makefile", "Makefile"]
    text = next(filter(is_known, map(call.read, names)), "")
    given = dict(word.split("=", 1) for word in call.operands if "=" in word)
    recipes = Recipes.from_makefile(text, given, call.read, call.scope.cwd)
    targets = [word for word in call.operands if "=" not in word and not word.isdigit()]
    for target in targets or list(recipes.rules)[:1] or [""]:
        _run_recipe(call, recipes, target, call.scope.cwd)


def just(call: Call) -> None:
    folder, text = call.scope.cwd, ""
    for folder in _upwards(call.scope.cwd):
        names = call.arguments.values("-f", "--justfile") or ["justfile", "Justfile", ".justfile"]
        paths = (posixpath.join(folder, name) for name in names)
        if text := next(filter(is_known, map(call.read, paths)), ""):
            break
    recipes = Recipes.from_justfile(text, call.arguments.rest(0)[1:])
    named = [word for word in call.operands[1:] if word in recipes.rules]
    for target in call.operands[:1] + named or list(recipes.rules)[:1] or [""]:
        _run_recipe(call, recipes, target, folder)


def _run_recipe(call: Call, recipes: Recipes, target: str, folder: str) -> None:
    if target not in recipes.rules:
        run_unread_task(call, [target])
        return
    call.does(Kind.RUNS_CODE)
    scope = replace(call.scope, cwd=folder, scripted=True)
    with call.trace.within_file(call.command, is_check(target)):
        # Each line has a shell of its own.
        call.run_text("\n".join(f"( {line}\n)" for line in recipes.lines(target)), scope=scope)


def tsc(call: Call) -> None:
    """Where it writes is mostly set in tsconfig.json, which has comments and so is no JSON."""
    given = call.arguments.value("-p", "--project") or "."
    file = given if given.endswith(".json") else f"{given}/tsconfig.json"
    settings = re.sub(r"(?m)^\s*(//|/\*).*", "", call.read(file))
    if folder := call.arguments.value("--outDir", "--outFile"):
        call.does(Kind.WRITES, folder)
    elif found := re.search(r'"out(?:Dir|File)"\s*:\s*"([^"]+)"|"noEmit"\s*:\s*true', settings):
        call.each(
            Kind.WRITES, [posixpath.join(posixpath.dirname(file), found[1])] if found[1] else []
        )
    elif re.search('"(extends|references)"', settings):
        call.does(Kind.RUNS_CODE)
    else:
        call.does(Kind.WRITES, f"./{UNKNOWN}")
