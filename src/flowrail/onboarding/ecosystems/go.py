"""Go modules, and go.work."""

import re

from flowrail.onboarding.packages import Command, Ecosystem, Folder, Kind, Monorepo, Package

_USE = re.compile(r"(?m)^\s*use\b\s*(?:\(([^)]*)\)|(.+))")
_PATH = re.compile(r'"([^"]+)"|`([^`]+)`|(\S+)')


def _monorepo(folder: Folder) -> Monorepo | None:
    if not folder.has("go.work"):
        return None
    uses = _USE.findall(re.sub(r"//.*", "", folder.text("go.work")))
    return Monorepo("go.work", ["".join(p) for use in uses for p in _PATH.findall("".join(use))])


def _package(folder: Folder, top: Folder) -> Package:
    if not folder.has("go.mod"):
        return Package(folder.place)
    gates: dict[Kind, Command] = {
        Kind.FORMAT: ("gofmt", "-l", "."),
        Kind.TYPES: ("go", "vet", "./..."),
        Kind.TEST: ("go", "test", "./..."),
    }
    if not any(each.has(".golangci.*") for each in (folder, top)):
        return Package(folder.place, gates, ("go",))
    gates[Kind.LINT] = ("golangci-lint", "run")
    return Package(folder.place, gates, ("go", "golangci-lint"))


# `./...` stops at the edge of a module.
GO = Ecosystem(("go.mod", "go.work"), _monorepo, _package, reaches_members=False)
