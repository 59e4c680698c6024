"""Pinned programs from npm. They lie outside the checkout, which a plugin install copies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

VERSION = "2.1.358"
CODEX_VERSION = "0.177.4"
SAFETY_NET_VERSION = "2.4.5"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flowrail-dev"


def client_binary() -> Path:
    # The package's own launcher needs an install script, and this is the binary that it picks.
    return _installed("@anthropic-ai/claude-code", VERSION, "-*/claude")


def codex_binary() -> Path:
    return _installed("@openai/codex", CODEX_VERSION, "-*/vendor/*/bin/codex")


def safety_net_script() -> Path:
    return _installed("cc-safety-net", SAFETY_NET_VERSION, "/dist/bin/cc-safety-net.js")


def _installed(package: str, version: str, program: str) -> Path:
    """`program` is a glob that goes on from the package's name: a platform has its own package."""
    folder = cache_folder() / f"{package.rpartition('/')[2]}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            _download(f"{package}@{version}", folder)
    return min(folder.glob(f"node_modules/{package}{program}"), key=str)


def _download(release: str, folder: Path) -> None:
    npm = shutil.which("npm") or sys.exit(f"npm is needed, to fetch {release}.")
    print(f"Fetching {release} ...", file=sys.stderr)
    options = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder)]
    subprocess.run([npm, "install", *options, release], check=True)
    (folder / "installed").touch()


if __name__ == "__main__":
    client_binary()
