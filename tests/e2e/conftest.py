import pytest

from rig.client import Client
from rig.model import tool
from tests.support import PLAN


@pytest.fixture
def client(tmp_path, repo, model):
    return Client(tmp_path / "home", repo.root, model)


@pytest.fixture
def write(repo):
    return lambda name, content="x": tool("Write", file_path=str(repo / name), content=content)


@pytest.fixture
def approve(model, write):
    """Take a running session to the planned phase, with the task file login.md."""

    def approve_in(session):
        session.say("/flow:build login")
        model.will(write(".flow/login.md", PLAN))
        return session.say("/flow:approve").session_id

    return approve_in
