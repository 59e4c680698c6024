"""npm, pnpm, Yarn and Bun. A package's own scripts come before the tools that it depends on."""

import re

from flowrail.onboarding.packages import (
    Command,
    Ecosystem,
    Folder,
    Kind,
    Monorepo,
    Package,
    strings,
)

_MANIFEST, _PNPM_WORKSPACE = "package.json", "pnpm-workspace.yaml"
_LOCKS = {
    "pnpm": "pnpm-lock.yaml",
    "yarn": "yarn.lock",
    "bun": "bun.lock*",
    "npm": "package-lock.*",
}
_SCRIPTS = {
    Kind.FORMAT: ("format:check", "format-check", "fmt:check", "check:format", "prettier:check"),
    Kind.LINT: ("lint:check", "lint"),
    Kind.TYPES: ("typecheck", "type-check", "check-types", "check:types", "types:check", "tsc"),
    Kind.TEST: ("test:ci", "test", "test:run", "test:unit"),
}
# A gate changes no file and comes to an end. The last is what `npm init` writes.
_UNFIT = re.compile(r"--(fix|write|apply|watch(All)?)(?![\w-]|=false)|no test specified")
_ONLY_CHECKS = re.compile(r"--(check|list-different)\b")
# Each with the dependency and the settings that show that it is in use.
_TOOLS = [
    (Kind.FORMAT, "prettier", (".prettierrc*", "prettier.config.*"), ("prettier", "--check", ".")),
    (Kind.FORMAT, "@biomejs/biome", ("biome.json*",), ("biome", "format", ".")),
    (Kind.LINT, "eslint", ("eslint.config.*", ".eslintrc*"), ("eslint", ".")),
    (Kind.LINT, "@biomejs/biome", ("biome.json*",), ("biome", "lint", ".")),
    (Kind.TYPES, "typescript", ("tsconfig.json",), ("tsc", "--noEmit")),
]


def _monorepo(folder: Folder) -> Monorepo | None:
    if folder.has(_PNPM_WORKSPACE):
        members = strings(folder.data(_PNPM_WORKSPACE, "packages"))
    else:
        listed = folder.data(_MANIFEST, "workspaces")
        members = strings(listed.get("packages") if isinstance(listed, dict) else listed)
    return Monorepo(_manager(folder), members) if members else None


def _manager(top: Folder) -> str:
    named = str(top.data(_MANIFEST, "packageManager")).partition("@")[0]
    locked = (manager for manager, lock in _LOCKS.items() if top.has(lock))
    return named if named in _LOCKS else next(locked, "pnpm" if top.has(_PNPM_WORKSPACE) else "npm")


def _package(folder: Folder, top: Folder) -> Package:
    manager = _manager(top)
    gates: dict[Kind, Command] = {
        kind: (manager, "run", script) for kind in Kind if (script := _script(folder, kind))
    }
    dependencies = {
        name
        for each in (folder, top)
        for table in ("dependencies", "devDependencies")
        for name in strings(each.data(_MANIFEST, table))
    }
    for kind, dependency, settings, command in _TOOLS:
        if dependency in dependencies and folder.has(*settings):
            gates.setdefault(kind, command)
    # The others keep to the lock file by themselves on a CI machine.
    verb = "ci" if manager == "npm" and top.has(_LOCKS["npm"]) else "install"
    return Package(folder.place, gates, ("node", manager), ((manager, verb),))


def _script(folder: Folder, kind: Kind) -> str | None:
    table = folder.data(_MANIFEST, "scripts")
    scripts = table if isinstance(table, dict) else {}
    fit = {name: str(body) for name, body in scripts.items() if not _UNFIT.search(str(body))}
    names = list(_SCRIPTS[kind])
    if kind is Kind.FORMAT:
        names += (name for name in ("format", "fmt") if _ONLY_CHECKS.search(fit.get(name, "")))
    return next((name for name in names if name in fit), None)


NODE = Ecosystem((_MANIFEST, _PNPM_WORKSPACE), _monorepo, _package)
