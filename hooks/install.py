"""Install the locked dependencies into an environment of their own. Standard library only.

usage: install.py ENVIRONMENT
ENVIRONMENT/ready appears once it works. A failure is explained in ENVIRONMENT.failed.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

HERE = Path(__file__).resolve().parent
LOCKED = ["--no-deps", "--require-hashes", "--only-binary", ":all:"]
LOCKED += ["--requirement", str(HERE / "requirements.txt")]
HEALTH_CHECK = "import ast_grep_py, bracex, filelock, frontmatter, pathspec, psutil, regex, typer"
HEALTH_CHECK += ", Stemmer"
STEP_SECONDS = 240


class InstallError(Exception):
    pass


def run(*command: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, errors="replace", timeout=STEP_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InstallError(str(error)) from None
    if done.returncode:
        raise InstallError((done.stderr.strip() or done.stdout).strip())
    return done.stdout.strip()


def packages(python: str) -> str:
    return run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")


def installers(python: str) -> Iterator[list[str]]:
    """uv is several times faster, but only pip reads pip's settings, such as a team's mirror."""
    if uv := shutil.which("uv"):
        yield [uv, "pip", "install", "--python", python, *LOCKED]
    options = ["install", "--no-compile", "--retries", "1"]
    options += ["--no-input", "--no-user", "--disable-pip-version-check", *LOCKED]
    if importlib.util.find_spec("pip"):
        yield [sys.executable, "-m", "pip", *options, "--upgrade", "--target", packages(python)]
    elif importlib.util.find_spec("ensurepip"):
        run(python, "-m", "ensurepip")
        yield [python, "-m", "pip", *options]


def interpreter(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(environment: Path) -> None:
    # By its real name, so that the environment survives `python3` moving to a newer version.
    base = os.path.realpath(sys.executable)
    run(base, "-m", "venv", "--clear", "--without-pip", str(environment))
    python = str(interpreter(environment))
    failure = InstallError("this Python has no pip; install uv or the python3-venv package")
    for command in installers(python):
        try:
            run(*command)
            # pip's `--target` puts programs among the packages.
            for parser in Path(packages(python)).glob("*/shfmt*"):
                if parser.stem == "shfmt":
                    parser.replace(Path(python).with_name(parser.name))
            run(python, "-I", "-c", HEALTH_CHECK)
            run(str(Path(python).with_name("shfmt")), "--version")
        except InstallError as error:
            failure = error
        else:
            (environment / "ready").touch()
            return
    raise failure


def hold(lock: IO[bytes]) -> None:
    """Wait for the lock. The system releases it when this process ends, however it ends."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(OSError):  # Each try gives up after ten seconds.
                msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                break
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def drop_old_environments(current: Path) -> None:
    """The one before this stays, for sessions that were open during the update."""
    older = [path for path in current.parent.glob("*/ready") if path.parent != current]
    for ready in sorted(older, key=os.path.getmtime)[:-1]:
        # First, so that what is half removed is never taken for installed.
        ready.unlink(missing_ok=True)
        shutil.rmtree(ready.parent, ignore_errors=True)


def main(environment: Path) -> int:
    os.environ["PIP_REQUIRE_VIRTUALENV"] = "0"  # pip cannot tell that its target is one.
    failed, started = environment.with_suffix(".failed"), time.time()
    environment.parent.mkdir(parents=True, exist_ok=True)
    with environment.with_suffix(".lock").open("wb") as lock:
        hold(lock)
        # The engine and the first hook start together, and one attempt serves both.
        if (environment / "ready").exists() and interpreter(environment).exists():
            return 0
        if failed.exists() and started <= failed.stat().st_mtime <= time.time():
            return 1
        try:
            install(environment)
        except InstallError as error:
            # An index's address may hold a password.
            said = re.sub(r"://[^/\s]*@", "://", str(error)).splitlines() or ["no reason given"]
            failed.write_text(
                f"Its dependencies did not install: {said[-1].strip()[:300].rstrip('.')}. "
                "Flow tries again when Claude Code restarts.",
                encoding="utf-8",
            )
            return 1
        failed.unlink(missing_ok=True)
        drop_old_environments(environment)
        return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
