"""Cargo."""

from flowrail.onboarding.packages import Ecosystem, Folder, Kind, Monorepo, Package, members_of


def _monorepo(folder: Folder) -> Monorepo | None:
    table = folder.data("Cargo.toml", "workspace")
    return None if table is None else Monorepo("Cargo", list(members_of(table)))


def _package(folder: Folder, _: Folder) -> Package:
    gates = {
        Kind.FORMAT: ("cargo", "fmt", "--all", "--check"),
        # Clippy checks the types too. The project's own lint levels decide what fails.
        Kind.LINT: ("cargo", "clippy", "--workspace", "--all-targets"),
        Kind.TEST: ("cargo", "test", "--workspace"),
    }
    return Package(folder.place, gates, ("rust",))


RUST = Ecosystem(("Cargo.toml",), _monorepo, _package)
