import os

import pytest


@pytest.fixture(autouse=True)
def plain_machine(monkeypatch):
    """No git settings of this machine's, and none of the tools in the development environment."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", os.defpath)
