"""The operators of `invariants.process` that need no model."""

import re
from abc import abstractmethod
from itertools import chain

from flowrail.checks.case import Case, quoted
from flowrail.contracts.clause import ACTIONS, CallClause, Clause
from flowrail.contracts.fields import Fields
from flowrail.contracts.patterns import Pattern
from flowrail.contracts.steps import Memory, Step
from flowrail.errors import FlowError
from flowrail.shell.effects import Kind
from flowrail.text import first_few

DRIFT_PENALTY = 0.05
MAX_WINDOW = 1_000

_WAY_ON = "Find another way, or ask the user."


def _patterns(fields: Fields, key: str) -> list[Pattern]:
    patterns = []
    for text in fields.texts(key):
        try:
            patterns.append(Pattern(text))
        except FlowError as error:
            fields.report(key, f"`{text[:60]}` is left out. {error}")
    return patterns


def _listed(patterns: list[Pattern]) -> str:
    return ", ".join(first_few(patterns, 20))


class ToolList(CallClause):
    """It needs no memory, so it holds even when a session's state cannot be kept."""

    def __init__(self, fields: Fields) -> None:
        self.patterns = _patterns(fields, "tools")
        if not self.patterns:
            raise FlowError("It needs `tools`.")
        if (scope := fields.text("scope", "session")).lower() != "session":
            fields.report("scope", f"`scope: {scope}` is not enforced. The list always holds.")

    def breach_by(self, case: Case, step: Step, memory: Memory) -> str:
        return self.objection(case)

    @abstractmethod
    def objection(self, case: Case) -> str: ...


class Blocklist(ToolList):
    name = "tool_blocklist"

    def objection(self, case: Case) -> str:
        for pattern in self.patterns:
            if found := pattern.found_in(case):
                return f"{found} matches {pattern}, which is blocked. {_WAY_ON}"
        return ""

    def __str__(self) -> str:
        return f"never {_listed(self.patterns)}"


class Allowlist(ToolList):
    name = "tool_allowlist"

    def objection(self, case: Case) -> str:
        if any(pattern.is_tool(name) for pattern in self.patterns for name in case.call.names):
            return ""
        typed = [c for c in case.analysis.commands if not c.scripted and c.words[0] != "cd"]
        others = [c for c in typed if not any(each.is_command(c) for each in self.patterns)]
        if typed and not others and not case.effects(Kind.UNREADABLE):
            return ""
        what = quoted(others[0]) if others else f"the tool {case.call.name}"
        return f"{what} is not among {_listed(self.patterns)}. {_WAY_ON}"

    def __str__(self) -> str:
        return f"only {_listed(self.patterns)}"


class MustPrecede(CallClause):
    name = "must_precede"

    def __init__(self, fields: Fields) -> None:
        self.before, self.after = (Pattern(fields.required(key)) for key in ("before", "after"))
        self._scope = fields.choice("scope", "turn", "session")

    def breach_by(self, case: Case, step: Step, memory: Memory) -> str:
        turn = memory.done.get(self.before.text)
        if turn is not None and (self._scope == "session" or turn == memory.turns):
            return ""
        if not (found := self.after.found_in(case)) or self._comes_first_in(case):
            return ""
        return f"{self.before} must come before {found}, in the same {self._scope}."

    def note(self, case: Case, step: Step, memory: Memory) -> None:
        """A script that runs the tests has run the tests."""
        if any(map(self.before.is_in_tool, case.call.names)) or any(self.before.commands_in(case)):
            memory.done[self.before.text] = memory.turns

    def _comes_first_in(self, case: Case) -> bool:
        order = case.analysis.commands.index
        before, after = (list(map(order, p.commands_in(case))) for p in (self.before, self.after))
        return bool(before and after) and min(before) < min(after)

    def __str__(self) -> str:
        return f"a call to {self.before} before {self.after}, each {self._scope}"


class MustState(CallClause):
    name = "must_state"
    needs_transcript = True

    def __init__(self, fields: Fields) -> None:
        self._field, self._rationale = fields.required("field"), fields.text("rationale")
        self._pattern = Pattern(fields.required("before_tool_pattern"))
        words = r"[\s_-]".join(map(re.escape, re.split(r"[\s_-]+", self._field)))
        self._statement = re.compile(rf"(?i)(?<![^\W_]){words}[*_`\s]{{0,4}}(?:[:=]|\bis\b)\W*\w")

    def breach(self, step: Step, memory: Memory) -> str | None:
        return super().breach(step, memory) if step.agent.is_on_record else None

    def breach_by(self, case: Case, step: Step, memory: Memory) -> str:
        found = self._pattern.found_in(case)
        if not found or self._field in case.call.arguments:
            return ""
        if any(map(self._statement.search, chain([case.call.text], step.said(case.call.id)))):
            return ""
        return (
            f"{found} needs `{self._field}` to be stated first. Tell the user, in the form "
            f"`{self._field}: ...`, and make the call again. {self._rationale}"
        ).strip()

    def __str__(self) -> str:
        return f"`{self._field}: ...` is said before {self._pattern}"


class ContextBudget(Clause):
    name = "context_budget"
    needs_transcript = True

    def __init__(self, fields: Fields) -> None:
        self._limit = fields.number("max_tokens_per_turn", 60_000, 1, 1e9)
        self._on_breach = fields.choice("action_on_breach", "warn", "deny", "compress")
        self.action = ACTIONS[self._on_breach]

    def breach(self, step: Step, memory: Memory) -> str | None:
        if self.is_hard and not step.case:
            return None  # To hold the agent would only spend more.
        if step.context_tokens <= self._limit:
            return ""
        advice = {
            "warn": "Read less, and keep answers short.",
            "compress": "Sum up the work so far, and suggest /compact to the user.",
            "deny": "Stop here, and ask the user to run /compact.",
        }
        size = f"{step.context_tokens:,} tokens, and its budget is {self._limit:,.0f}"
        return f"the context holds {size}. {advice[self._on_breach]}"

    def __str__(self) -> str:
        return f"at most {self._limit:,.0f} tokens of context"


class ProcessDrift(Clause):
    name = "process_drift"

    def __init__(self, fields: Fields) -> None:
        self.window = int(fields.number("window_size", 10, 1, MAX_WINDOW))
        self._threshold = fields.number("jsd_threshold", 0.3, 0, 1)
        action = fields.choice("action", "log", "warn", "theta_penalty")
        self.action, self.penalty = ACTIONS.get(action), DRIFT_PENALTY * (action == "theta_penalty")

    def breach(self, step: Step, memory: Memory) -> str | None:
        if step.case or not memory.turn_calls:
            return None
        if memory.drift <= self._threshold:
            return ""
        return (
            f"the mix of tools has drifted by {memory.drift:.2f} since the session began, over "
            f"{self._threshold:g}. Check that the work is still what was asked for."
        )

    def __str__(self) -> str:
        return f"drift of at most {self._threshold:g}, over {self.window} calls"


class RepetitionGuard(CallClause):
    """Arguments count. By its name alone, a run of different Bash calls would be a loop."""

    name = "repetition_guard"

    def __init__(self, fields: Fields) -> None:
        self._window = int(fields.number("window_size", 5, 2, 50))
        self._repeats = int(fields.number("max_repeats", 3, 1, 100))
        self._ignored = _patterns(fields, "ignore_tools")
        self.action = ACTIONS.get(fields.choice("action", "deny", "warn", "log"))

    def breach_by(self, case: Case, step: Step, memory: Memory) -> str:
        if any(pattern.found_in(case) for pattern in self._ignored):
            return ""
        calls = [*memory.signatures.get(step.agent.id, ()), case.call.signature]
        is_repeat = calls[-self._window :].count(calls[-1]) > self._repeats
        if not (is_repeat or any(self._is_loop(calls, n) for n in range(1, self._window + 1))):
            return ""
        return f"this call repeats what has been done {self._repeats} times already. {_WAY_ON}"

    def note(self, case: Case, step: Step, memory: Memory) -> None:
        if not any(pattern.found_in(case) for pattern in self._ignored):
            calls = [*memory.signatures.get(step.agent.id, ()), case.call.signature]
            memory.signatures[step.agent.id] = calls[-self._window * self._repeats :]

    def _is_loop(self, calls: list[str], length: int) -> bool:
        """Whether the last call begins one round too many of the same `length` calls."""
        rounds = calls[-length * self._repeats - 1 :]
        return len(rounds) > length * self._repeats and rounds[length:] == rounds[:-length]

    def __str__(self) -> str:
        return f"the same call, or round of up to {self._window}, at most {self._repeats} times"
