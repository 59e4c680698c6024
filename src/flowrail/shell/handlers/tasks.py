"""Make targets and just recipes: read where they can be, else known by name."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind, is_known
from flowrail.shell.recipes import Recipes

_CHECKING = re.compile(r"check|checks|verify")
_HARMLESS = re.compile(
    r"tests?|specs?|e2e|lint|typecheck|types|tsc|vet|validate|cov(erage)?|bench(mark)?s?|audit"
    r"|analy[sz]e|build|compile|assemble|help|py\d+|clean|package|jar|tasks|projects|properties"
    r"|dependenc(y|ies)|detekt|checkstyle"
)
_CHANGING = re.compile(
    r"format|fmt|update|gen(erate)?|snap(shots?)?|docs?|release|publish|deploy|reset|migrate|seed"
    r"|apply|dump|autocorrect"
)


def is_check(name: str) -> bool:
    """Tests, linters and builds are expected to leave the project as it is."""
    words = re.findall(r"[a-z\d]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if "fix" in words or "write" in words:
        return False
    if any(map(_CHECKING.fullmatch, words)):
        return True
    return any(map(_HARMLESS.fullmatch, words)) and not any(map(_CHANGING.fullmatch, words))


def run_unread_task(call: Call, names: Sequence[str]) -> None:
    words = " ".join(call.arguments.words)
    fixes = re.search(r"(?<!\S)(--fix|--write|--update\S*|-u)(?!\S)", words)
    is_trusted = names and all(map(is_check, ",".join(names).split(","))) and not fixes
    call.does(Kind.RUNS_CODE if is_trusted else Kind.UNKNOWN)


def upwards(folder: str) -> Iterator[str]:
    while is_known(folder) and folder != (parent := posixpath.dirname(folder)):
        yield folder
        folder = parent


def make(call: Call) -> None:
    names = call.arguments.values("-f", "--file") or ["GNUmakefile", "makefile", "Makefile"]
    text = next(filter(is_known, map(call.read, names)), "")
    given = dict(word.split("=", 1) for word in call.operands if "=" in word)
    recipes = Recipes.from_makefile(text, given, call.read, call.scope.cwd)
    targets = [word for word in call.operands if "=" not in word and not word.isdigit()]
    for target in (
        targets
        or recipes.variables.get(".DEFAULT_GOAL", "").split()
        or list(recipes.rules)[:1]
        or [""]
    ):
        _run_recipe(call, recipes, target, call.scope.cwd)


def just(call: Call) -> None:
    folder, text = call.scope.cwd, ""
    for folder in upwards(call.scope.cwd):
        names = call.arguments.values("-f", "--justfile") or ["justfile", "Justfile", ".justfile"]
        paths = (posixpath.join(folder, name) for name in names)
        if text := next(filter(is_known, map(call.read, paths)), ""):
            break
    recipes = Recipes.from_justfile(text, call.arguments.rest(0)[1:])
    named = [word for word in call.operands[1:] if word in recipes.rules]
    for target in call.operands[:1] + named or list(recipes.rules)[:1] or [""]:
        _run_recipe(call, recipes, target, folder)


def _run_recipe(call: Call, recipes: Recipes, target: str, folder: str) -> None:
    recipes.instantiate(target)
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
