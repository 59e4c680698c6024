import pytest

from tests.support import Conversation


@pytest.fixture
def under(repo):
    """A conversation under a contract with these operators."""

    def start(*process, more="", **fields):
        repo.contract(*process, more=more)
        talk = Conversation(repo, **fields)
        assert talk.prompt("go").notice == ""
        return talk

    return start
