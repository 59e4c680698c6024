"""Recorded hook inputs, played through the real engine on scratch state."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from flowrail.engine.core import Engine
from flowrail.errors import FlowError
from flowrail.hosts.claude_code import answer
from flowrail.hosts.claude_tools import Json
from flowrail.hosts.intake import parsed


def replay(lines: Iterable[bytes], start: Path) -> Iterator[Json]:
    with tempfile.TemporaryDirectory(prefix="flowrail-replay-") as scratch:
        engine = Engine(start, scratch=Path(scratch))
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield answer(engine, parsed(line))
            except (FlowError, ValueError) as error:
                raise FlowError(f"Line {number} is not a hook input. {error}") from None
