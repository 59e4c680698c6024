"""Patches, and a conversation that sends the engine what Codex would."""

from flowrail.hosts import codex
from tests.support import Conversation, Said

# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "q7Lw2Zr9Kd4Xv1Bn8Mh3Ty6Pc5Gs0Fj2Ua7E"
NO_PRINT = "checks:\n  - pattern: print($X)\n    language: py\n    action: deny"


def patch(*sections):
    return "\n".join(["*** Begin Patch", *sections, "*** End Patch"])


def add(path, content="x"):
    return "\n+".join([f"*** Add File: {path}", *content.split("\n")])


def update(path, *lines):
    return "\n".join([f"*** Update File: {path}", *lines])


def heredoc(*sections):
    return f"apply_patch <<'EOF'\n{patch(*sections)}\nEOF"


class CodexConversation(Conversation):
    def __init__(self, repo, **fields):
        super().__init__(repo, resident=False, **fields)

    def send(self, name, **fields):
        payload = {"hook_event_name": name} | self.fields | fields
        reply = codex.answer(self.engine, payload, self.repo.root)
        self.engine.settle()
        return Said(reply)

    def patch(self, *sections):
        return self.tool("apply_patch", command=patch(*sections))
