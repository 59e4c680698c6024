"""The resident engine's own time, in a small project and as each thing in it grows.

usage: python -m benchmarks.engine
"""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.projects import add_files, long_transcript, make_project, source_file
from benchmarks.timing import FLOWRAIL, environment, median_ms, show

ROUNDS = 120

Json = dict[str, Any]


def tool(name: str, **arguments: str) -> Json:
    return {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": arguments}


SMALL, LARGE = source_file(30, 0), source_file(10_000, 0)
EVENTS = {
    "A prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Why is checkout SERIAL slow?"},
    "The first call after it": tool("Read", file_path="README.md"),
    "Read": tool("Read", file_path="packages/q/SERIAL.ts"),
    "Bash": tool("Bash", command="pytest -x tests/test_SERIAL.py"),
    "Bash with a pipe": tool("Bash", command="git log -SERIAL 2>&1 | tail -5"),
    "A 2 KB Write": tool("Write", file_path="src/SERIAL.ts", content=SMALL),
    "The same, parsed": tool("Write", file_path="src/SERIAL.ts", content=f"{SMALL}// as SERIAL"),
    "The end of a batch": {"hook_event_name": "PostToolBatch"},
    "The end of a turn": {"hook_event_name": "Stop"},
}
LARGE_EVENTS = {
    "A 200 KB heredoc": tool("Bash", command=f"cat > SERIAL.txt <<'E'\n{SMALL * 100}E"),
    "A 700 KB Write": tool("Write", file_path="src/SERIAL.ts", content=LARGE),
    "The same, parsed": tool("Write", file_path="src/SERIAL.ts", content=f"{LARGE}// as SERIAL"),
}
# Each with the end of its batch.
ASKING_GIT = {
    "A program that Flow does not know": tool("Bash", command="mytool SERIAL"),
    "A formatter on the whole tree": tool("Bash", command="prettier --write ."),
    "Deleting a committed file": tool("Bash", command="rm lib/0/1.ts"),
}


class Engine:
    """The resident engine, over its real connection."""

    def __init__(self, process: subprocess.Popen[bytes], common: Json) -> None:
        self._process, self._common, self._serials = process, common, itertools.count()
        self._turn = 0

    def milliseconds_for(self, event: Json, is_quiet: bool = True) -> float:
        assert self._process.stdin
        assert self._process.stdout
        # No two events are the same, so that nothing is found already parsed.
        self._turn += "prompt" in event
        ids = {"tool_use_id": "call-SERIAL", "prompt_id": f"turn-{self._turn}"}
        params = {"name": "hook", "arguments": self._common | ids | event}
        line = json.dumps({"id": 1, "method": "tools/call", "params": params}) + "\n"
        sent = line.replace("SERIAL", str(next(self._serials))).encode()
        started = time.perf_counter()
        self._process.stdin.write(sent)
        self._process.stdin.flush()
        if b"Flow: " in (reply := self._process.stdout.readline()) and is_quiet:
            sys.exit(reply.decode())
        taken = (time.perf_counter() - started) * 1000
        if "prompt" in event:
            self._save_turn()
        return taken

    def _save_turn(self) -> None:
        row = {"uuid": f"new-{self._turn:07}", "parentUuid": f"new-{self._turn - 1:07}"}
        with open(self._common["transcript_path"], "a") as file:
            print(json.dumps(row | {"promptId": f"turn-{self._turn}"}), file=file)

    def age(self, events: int) -> None:
        usual = [EVENTS[name] for name in ("Read", "Bash", "The end of a batch")]
        for event in itertools.islice(itertools.cycle([*usual * 5, EVENTS["A prompt"]]), events):
            self.milliseconds_for(event)
        time.sleep(2)

    def take_rules(self, number: int) -> None:
        for serial in range(number):
            self.milliseconds_for(EVENTS["A prompt"])
            self.milliseconds_for(tool("Read", file_path=f"packages/p{serial}/a.ts"))

    @property
    def megabytes(self) -> str:
        return f"{psutil.Process(self._process.pid).memory_info().rss / 1e6:.0f}"


@contextmanager
def engine_in(project: Path, transcript: Path | None = None) -> Iterator[Engine]:
    common = {"session_id": str(time.time_ns()), "cwd": str(project)}
    common["transcript_path"] = str(transcript or project.parent / common["session_id"])
    pipe, env = subprocess.PIPE, environment(project)
    with subprocess.Popen([*FLOWRAIL, "engine"], env=env, stdin=pipe, stdout=pipe) as process:
        assert process.stdin
        assert process.stdout
        process.stdin.write(b'{"id": 0, "method": "tools/list"}\n')  # As a client begins.
        process.stdin.flush()
        process.stdout.readline()
        yield Engine(process, common)


def time_events(engines: dict[str, Engine]) -> list[tuple[str, ...]]:
    """The engines take turns, so that a drift in the machine's speed touches them alike."""
    samples: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for _, case in itertools.product(range(ROUNDS + 10), engines):
        for name, event in EVENTS.items():
            samples[name, case].append(engines[case].milliseconds_for(event))
        time.sleep(0.07)  # As the model thinks, the journal is written.
    rows = [(name, *(_spread(samples[name, case][10:]) for case in engines)) for name in EVENTS]
    return [*rows, ("Memory, MB", *(engine.megabytes for engine in engines.values()))]


def time_back_to_back(engine: Engine) -> Iterator[tuple[str, str]]:
    """One kind at a time, so that the processor's caches hold its code."""
    for name, event in EVENTS.items():
        if name == "The first call after it":
            continue
        samples = []
        for _ in range(10):
            samples += [engine.milliseconds_for(event) for _ in range(55)][5:]
            time.sleep(0.5)
        yield name, _spread(samples)


def time_git(*engines: Engine) -> Iterator[tuple[str, ...]]:
    def call_ms(engine: Engine, call: Json) -> str:
        samples = []
        for _ in range(9):
            events = call, EVENTS["The end of a batch"]
            samples.append(sum(engine.milliseconds_for(each, is_quiet=False) for each in events))
            time.sleep(0.5)
        return f"{statistics.median(samples):.0f}"

    for name, call in ASKING_GIT.items():
        yield name, *(call_ms(engine, call) for engine in engines)
    build = {"hook_event_name": "UserPromptExpansion", "command_name": "flow:build"}
    for engine in engines:
        engine.milliseconds_for(build | {"command_args": "a plan"}, is_quiet=False)
    yield "A test run while locked", *(call_ms(engine, EVENTS["Bash"]) for engine in engines)


def _spread(samples: list[float]) -> str:
    return f"{statistics.median(samples):.1f} / {statistics.quantiles(samples, n=100)[-1]:.1f}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        scratch = Path(folder)
        small, ruled = make_project(scratch / "small", 10), make_project(scratch / "ruled", 1000)
        add_files(small, 100, lines=1)
        vast = add_files(make_project(scratch / "vast", 10), 100_000, lines=1)
        cases = {
            "10 rules": engine_in(small),
            "1,000 rules": engine_in(ruled),
            "200 of them sent": engine_in(ruled),
            "100 MB transcript": engine_in(small, long_transcript(scratch / "t.jsonl", 100)),
            "100,000 files": engine_in(vast),
            "10,000 events": engine_in(small),
        }
        engines = {name: stack.enter_context(case) for name, case in cases.items()}
        engines["10,000 events"].age(10_000)
        engines["200 of them sent"].take_rules(200)
        show(("p50 / p99, ms", *engines), *time_events(engines))
        send = engines["10 rules"].milliseconds_for
        show(*((name, median_ms(partial(send, event), 5)) for name, event in LARGE_EVENTS.items()))
        show(
            ("ms", "100 files", "100,000"), *time_git(engines["10 rules"], engines["100,000 files"])
        )
        with engine_in(make_project(scratch / "usual", 100)) as engine:
            show(("Back to back, 100 rules", "p50 / p99, ms"), *time_back_to_back(engine))
            for events in range(10_000, 50_001, 10_000):
                engine.age(10_000)
                print(f"  100 rules, after {events:,} events: {engine.megabytes} MB", flush=True)


if __name__ == "__main__":
    main()
