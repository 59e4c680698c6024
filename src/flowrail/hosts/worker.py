"""The background process that runs one session's relevance passes."""

import sys
from pathlib import Path

from flowrail.engine.relevance import work
from flowrail.engine.workspace import Workspace
from flowrail.hosts.transcript import ClaudeTranscript

if __name__ == "__main__":
    root, session_id = sys.argv[1:]
    work(Workspace.around(Path(root)), session_id, ClaudeTranscript)
