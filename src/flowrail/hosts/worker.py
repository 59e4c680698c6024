"""The background process that makes one session's calls to a model or to GitHub."""

import sys
from pathlib import Path

from flowrail.engine import judging, relevance, task_work
from flowrail.engine.workspace import Workspace
from flowrail.hosts.transcript import ClaudeTranscript

if __name__ == "__main__":
    job, root, session_id = sys.argv[1:]
    workspace = Workspace.around(Path(root))
    if job == "judges":
        judging.work(workspace, session_id)
    elif job == "task":
        task_work.share(workspace, session_id)
    else:
        relevance.work(workspace, session_id, ClaudeTranscript)
