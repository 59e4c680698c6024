"""What the benchmarks share: how Flow is started, timed and reported."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from flowrail.text import columns

FLOWRAIL = [sys.executable, "-m", "flowrail"]


def environment(project: Path) -> dict[str, str]:
    settings = {"HOME": str(project.parent), "CLAUDE_PROJECT_DIR": str(project)}
    return {"PATH": os.defpath, "FLOW_RELEVANCE": "off"} | settings


def median_ms(action: Callable[[], object], times: int = 9) -> str:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        samples.append(time.perf_counter() - started)
    return f"{statistics.median(samples) * 1000:.0f}"


def show(*rows: tuple[str, ...]) -> None:
    print("\n".join(columns(rows)), end="\n\n", flush=True)
