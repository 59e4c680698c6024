"""The worker's loop, with a clock that only sleeping moves and a back end that records."""

import json
from types import SimpleNamespace

import pytest

from flowrail.engine import relevance, scene
from flowrail.engine.workspace import Workspace
from flowrail.hosts.transcript import ClaudeTranscript
from flowrail.relevance.backends import BACKENDS, Completion
from tests.support import Conversation


class Bench:
    def __init__(self, repo):
        self.repo, self.chat = repo, Conversation(repo)
        self.now, self.workers, self.calls = 1_000_000.0, 0, []
        self.answer = lambda: []

    def sleep(self, seconds):
        self.now += seconds

    def spawn(self, *_):
        self.workers += 1

    def ask(self, request):
        self.calls.append(SimpleNamespace(at=self.now, **json.loads(request.question)))
        return Completion(json.dumps({"rules": self.answer()}))

    def work(self):
        relevance.work(Workspace.around(self.repo.root), "s1", ClaudeTranscript)


@pytest.fixture
def bench(repo, monkeypatch):
    monkeypatch.delenv("FLOW_RELEVANCE")
    repo.rule("money", "relevance: Money\nkeywords: cents")
    bench = Bench(repo)
    for module in relevance, scene:
        monkeypatch.setattr(
            module, "time", SimpleNamespace(time=lambda: bench.now, sleep=bench.sleep)
        )
    monkeypatch.setattr(relevance, "start_worker", bench.spawn)
    monkeypatch.setitem(BACKENDS, "claude", bench.ask)
    return bench


def test_signals_during_a_run_get_one_trailing_run_thirty_seconds_later(bench):
    def signal_twice():
        bench.answer = lambda: ["Money.md"]
        bench.chat.prompt("second")
        bench.chat.prompt("third")
        return []

    bench.answer = signal_twice
    bench.chat.prompt("first")
    bench.work()
    first, trailing = bench.calls
    assert (bench.workers, trailing.at - first.at) == (1, 30)
    assert trailing.activity == ["user: second", "user: third"]
    assert bench.chat.end_batch().rules == ["money"]


def test_nothing_runs_when_no_rule_is_undecided(bench):
    bench.chat.prompt("in cents")
    bench.chat.reach("implementing")
    assert (bench.workers, bench.calls) == (0, [])


def test_runs_are_capped_and_the_user_is_told(bench):
    bench.repo.write(".flow/config.toml", "relevance.max_runs = 2")
    notices = []
    for number in range(5):
        notices.append(bench.chat.prompt(f"prompt {number}").notice)
        bench.work()
    assert len(bench.calls) == 2
    assert ["has had its 2 runs" in notice for notice in notices].count(True) == 1


@pytest.mark.parametrize("jump", [3600, -3600])
def test_a_dead_worker_is_replaced_whichever_way_the_clock_jumps(bench, jump):
    bench.chat.prompt("first")
    bench.now += jump
    bench.chat.prompt("second")
    assert bench.workers == 2


def test_a_refused_command_asks_no_model(bench):
    bench.chat.prompt("hello")
    assert bench.chat.command("approve").blocked
    assert bench.calls == []


def test_the_digest_is_bounded_and_holds_no_file_content(bench, tmp_path):
    def row(role, *blocks):
        return json.dumps({"type": role, "message": {"content": list(blocks)}}) + "\n"

    def use(name, **arguments):
        return row("assistant", {"type": "tool_use", "name": name, "input": arguments})

    rows = [
        row("user", {"type": "text", "text": "the goal"}),
        *(use("Bash", command=f"step {n} " + "x" * 500) for n in range(500)),
        use("Write", file_path="a.py", content="PRIVATE"),
        use("Bash", command="cat > b.py <<EOF\nPRIVATE\nEOF"),
        row("user", {"type": "tool_result", "content": "PRIVATE"}),
        '{"type": "user", "mess',
    ]
    (tmp_path / "t.jsonl").write_text("".join(rows))
    bench.chat.fields["transcript_path"] = str(tmp_path / "t.jsonl")
    bench.chat.read("a.py")
    bench.work()
    [call] = bench.calls
    assert (call.activity[0], call.activity[-2]) == ("user: the goal", "tool call: Write a.py")
    assert len("".join(call.activity)) <= 10_000
    assert "PRIVATE" not in "".join(call.activity)
