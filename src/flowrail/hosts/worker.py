"""The background process that makes one session's model calls."""

import sys
from pathlib import Path

from flowrail.engine import judging, relevance
from flowrail.engine.workspace import Workspace
from flowrail.hosts.transcript import ClaudeTranscript

if __name__ == "__main__":
    job, root, session_id = sys.argv[1:]
    workspace = Workspace.around(Path(root))
    if job == "judges":
        judging.work(workspace, session_id)
    else:
        relevance.work(workspace, session_id, ClaudeTranscript)
