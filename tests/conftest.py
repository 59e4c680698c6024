import os
import subprocess

import pytest
from hypothesis import settings

from rig.client import PLUGIN
from rig.github import GitHub, gh_binary
from rig.model import Model
from tests.support import Conversation, Repo

settings.register_profile(
    "seeded", derandomize=True, max_examples=100, deadline=None, database=None
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the machine's own Claude Code, credentials or Flow state."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "FLOW_", "AGENTASSERT", "GIT_DIR", "GIT_INDEX")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("FLOW_RELEVANCE", "off")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my shop")


@pytest.fixture
def chat(repo):
    conversation = Conversation(repo)
    conversation.start()
    return conversation


@pytest.fixture
def model():
    with Model() as scripted:
        yield scripted


@pytest.fixture
def github(repo, tmp_path, monkeypatch):
    """The project keeps its tasks on a stand-in, which the real `gh` reaches."""
    program = gh_binary() or pytest.skip("`gh` is not installed")
    repo.write(".flow/config.toml", '[tasks]\nstore = "github"\n')
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("GH_", "GITHUB_")):
            monkeypatch.delenv(name)
    with GitHub() as stand_in:
        for name, value in stand_in.environment(tmp_path / "gh").items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{program.parent}")
        yield stand_in


@pytest.fixture
def checkout(tmp_path):
    """What a user clones: the project's own files, committed, at a path with a space."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    clone = Repo(tmp_path / "flow clone")
    for name in subprocess.check_output(listing, cwd=PLUGIN, text=True).split("\0"):
        if (PLUGIN / name).is_file():
            clone.write(name, (PLUGIN / name).read_bytes())
    clone.commit()
    return clone.root
