"""The pinned client, from npm. It is kept outside the checkout, which a plugin install copies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

VERSION = "2.1.358"


def client_binary() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "flowrail-dev" / f"claude-code-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            _download(folder)
    # The package's own launcher needs an install script, and this is the binary that it picks.
    return min(folder.glob("node_modules/@anthropic-ai/claude-code-*/claude"), key=str)


def _download(folder: Path) -> None:
    npm = shutil.which("npm") or sys.exit("npm is needed, to fetch the Claude Code client.")
    print(f"Fetching Claude Code {VERSION} ...", file=sys.stderr)
    options = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder)]
    subprocess.run([npm, "install", *options, f"@anthropic-ai/claude-code@{VERSION}"], check=True)
    (folder / "installed").touch()


if __name__ == "__main__":
    client_binary()
