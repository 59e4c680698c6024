"""Processes forked from this one, which has Flow loaded, and an engine that is a program."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import traceback

from flowrail import storage
from tests.support import Conversation, Said

FORK = multiprocessing.get_context("fork")

# Flow never forks, and filelock refuses a lock object that came through a fork.
os.register_at_fork(after_in_child=storage._lock_at.cache_clear)


def forked(work, *arguments):
    """Starts the work, and returns a function that waits for its result."""
    results, sender = FORK.Pipe(duplex=False)

    def run():
        try:
            sender.send((work(*arguments), ""))
        except BaseException:
            sender.send((None, traceback.format_exc()))

    child = FORK.Process(target=run)
    child.start()
    sender.close()

    def result():
        value, failure = results.recv()
        child.join()
        assert not failure, failure
        return value

    return result


def is_killed(work, *arguments):
    """Whether the work ended by SIGKILL. Any other failure is the test's."""
    if not (child := os.fork()):
        try:
            work(*arguments)
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def notices(replies):
    return [said.notice for said in replies if said.notice]


class Resident(Conversation):
    """The resident engine on its pipes, spoken to as the client does."""

    def __init__(self, repo, *launcher, **env):
        super().__init__(repo)
        self.process = subprocess.Popen(
            [*launcher, sys.executable, "-m", "flowrail", "engine"],
            cwd=repo.root,
            env=os.environ | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def request(self, name, **fields):
        if isinstance(fields.get("tool_input"), dict):
            fields["tool_input"] = json.dumps(fields["tool_input"])
        params = {"name": "hook", "arguments": {"hook_event_name": name} | self.fields | fields}
        return json.dumps({"method": "tools/call", "params": params, "id": 7}).encode() + b"\n"

    def reply_to(self, pieces):
        self.process.stdin.writelines(pieces)
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        assert (reply["id"], reply["result"]["isError"]) == (7, False), reply
        return Said(json.loads(reply["result"]["content"][0]["text"]))

    def send(self, name, **fields):
        return self.reply_to([self.request(name, **fields)])
