import json
import os
import shutil

import pytest
from typer.testing import CliRunner

from flowrail.cli.app import app
from flowrail.doctor import client_files


@pytest.fixture
def doctor(repo, tmp_path, monkeypatch):
    """In this process, so that it can be kept from the machine's managed settings and client."""
    monkeypatch.setattr(client_files, "MANAGED_FOLDER", tmp_path / "managed")
    monkeypatch.setenv("PATH", str(tools := tmp_path / "bin"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.chdir(repo.root)
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git", path=os.defpath))

    def run(*options):
        done = CliRunner().invoke(app, ["doctor", *options], catch_exceptions=False)
        report = json.loads(done.stdout) if "--json" in options else done.stdout
        return done.exit_code, report

    return run
