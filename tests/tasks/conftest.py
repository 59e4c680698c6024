import pytest

from flowrail.engine.workspace import Workspace


@pytest.fixture(params=["files", "github"])
def either_store(request):
    if request.param == "github":
        request.getfixturevalue("github")


@pytest.fixture
def board(repo):
    """A new one at each call, as each command has."""
    return lambda where=repo: Workspace.around(where.root).board(where / ".flow")
