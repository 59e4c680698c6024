"""Following a syntax tree as the shell would, down every branch."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise

from flowrail.shell.arguments import Arguments
from flowrail.shell.builtins import BUILTINS, Invocation
from flowrail.shell.call import Call
from flowrail.shell.conditions import outcome_of, words_of
from flowrail.shell.dispatch import run_program
from flowrail.shell.effects import UNKNOWN, Command, Kind, is_known
from flowrail.shell.handlers.interpreters import is_shell_setup
from flowrail.shell.outcomes import Outcome, either, joined
from flowrail.shell.redirections import Redirections
from flowrail.shell.scope import POSITIONAL, Scope, alternatives
from flowrail.shell.syntax import Node, parse
from flowrail.shell.table import Table
from flowrail.shell.trace import Trace
from flowrail.shell.words import Expander

MAX_ROUNDS = 50


class Walker:
    def __init__(self, table: Table) -> None:
        self.table, self.trace = table, Trace()
        self._running: list[tuple[object, ...]] = []

    def script(self, text: str, scope: Scope, stdin: str) -> str:
        return self._text(text, scope, stdin).output

    def program(self, words: Sequence[str], scope: Scope, stdin: str) -> str:
        return run_program(self, words, scope, stdin)

    def _text(self, text: str, scope: Scope, stdin: str) -> Outcome:
        with self.trace.deeper():
            self.trace.step()
            return self._list(parse(text), [scope], stdin)

    def _list(self, statements: list[Node], scopes: list[Scope], stdin: str) -> Outcome:
        outcome, outputs = Outcome(scopes, []), []
        for statement in statements:
            going_on = (scope for scope in outcome.failed if not scope.stops_on_error)
            # What follows an `exit` is followed too, so that no command is lost.
            scopes = alternatives([*outcome.passed, *going_on]) or scopes
            outcome = self._from_each(statement, scopes, stdin)
            outputs.append(outcome.output)
        return outcome._replace(output=joined(outputs))

    def _from_each(self, statement: Node, scopes: list[Scope], stdin: str) -> Outcome:
        return either([self._statement(statement, scope, stdin) for scope in scopes])

    def _statement(self, statement: Node, scope: Scope, stdin: str) -> Outcome:
        self.trace.step()
        streams = Redirections(statement.get("Redirs", []), self._expander(scope), scope)
        stdin = streams.input(self.trace, stdin)
        if "Cmd" in statement:
            outcome = self._command(statement["Cmd"], scope, stdin)
        else:
            outcome = Outcome([scope], [], stdin if streams.sources else "")
        output = streams.record(self.trace, outcome.output)
        if statement.get("Background"):
            self.trace.outlives_call = True
            return Outcome([scope], [], output)
        if statement.get("Negated"):
            return Outcome(outcome.failed or outcome.passed, outcome.passed, output)
        return outcome._replace(output=output)

    def _command(self, node: Node, scope: Scope, stdin: str) -> Outcome:
        match node["Type"]:
            case "CallExpr":
                return self._simple(node, scope, stdin)
            case "BinaryCmd":
                return self._chain(node, scope, stdin)
            case "Block":
                return self._list(node.get("Stmts", []), [scope], stdin)
            case "Subshell":
                inner_outcome = self._list(node.get("Stmts", []), [scope], stdin)
                return Outcome([scope], [], inner_outcome.output)
            case "IfClause":
                return self._if(node, [scope], stdin)
            case "ForClause" | "WhileClause":
                return self._loop(node, scope, stdin)
            case "CaseClause":
                return self._case(node, scope, stdin)
            case "DeclClause":
                return Outcome([self._assigned(node.get("Args", []), scope)], [])
            case "FuncDecl" if "Name" in node:
                functions = {**scope.functions, node["Name"]["Value"]: node["Body"]}
                return Outcome([replace(scope, functions=functions)], [])
            case _ if inner := node.get("Stmt") or node.get("Body"):
                return self._statement(inner, scope, stdin)
        self._expander(scope).search(node)
        is_test = node["Type"] == "TestClause" and scope.scripted
        return outcome_of(
            words_of(node["X"], self._expander(scope)) if is_test else ["test"], scope
        )

    def _chain(self, node: Node, scope: Scope, stdin: str) -> Outcome:
        """A chain leans left, and may be too long to descend by recursion."""
        links = [node]
        while _is_plain_chain(left := links[-1]["X"]):
            links.append(left["Cmd"])
        commands = self.trace.commands
        bounds = [len(commands)]
        outcome = self._statement(links[-1]["X"], scope, stdin)
        bounds.append(len(commands))
        for link in reversed(links):
            passed, failed, output, is_sure = outcome
            if is_sure and link["Op"] == ("||" if passed else "&&"):
                continue
            if link["Op"] == "&&":
                right = self._from_each(link["Y"], passed or failed or [scope], stdin)
                failed = alternatives([*failed, *right.failed])
                outcome = Outcome(right.passed, failed, joined([output, right.output]))
            elif link["Op"] == "||":
                right = self._from_each(link["Y"], failed or passed or [scope], stdin)
                passed = alternatives([*passed, *right.passed]) if failed else passed
                outcome = Outcome(passed, right.failed if failed else [], output or right.output)
            else:
                right = self._statement(link["Y"], scope, output)
                outcome = Outcome([scope], [scope] * bool(right.failed), right.output)
                bounds.append(len(commands))  # Pipes bind tightest, so they come first.
        if len(bounds) > 2:
            self.trace.pipelines.append([commands[start:end] for start, end in pairwise(bounds)])
        return outcome

    def _if(self, node: Node, scopes: list[Scope], stdin: str) -> Outcome:
        if "Cond" not in node:
            return self._list(node.get("Then", []), scopes, stdin)
        test = self._list(node["Cond"], scopes, stdin)
        if test.is_sure:
            taken = {"Then": node.get("Then", [])} if test.passed else node.get("Else", {})
            return self._if(taken, test.passed or test.failed, stdin)
        then = self._list(node.get("Then", []), test.passed or scopes, stdin)
        return either([then, self._if(node.get("Else", {}), test.failed or scopes, stdin)])

    def _loop(self, node: Node, scope: Scope, stdin: str) -> Outcome:
        header = node.get("Loop", {})
        name, scopes, outputs = header.get("Name", {}).get("Value", "_"), [scope], []
        for item, line in self._rounds(header, scope, stdin):
            test = self._list(node.get("Cond", []), scopes, line)
            entered = [each.set(name, item) for each in test.passed or scopes]
            outcome = self._list(node.get("Do", []), alternatives(entered), line)
            scopes = alternatives([*outcome.passed, *outcome.failed]) or scopes
            outputs.append(outcome.output)
        return Outcome(scopes, [], joined(outputs))

    def _rounds(self, header: Node, scope: Scope, stdin: str) -> list[tuple[str, str]]:
        """For each round of a loop, its variable's value and what it reads."""
        arguments = scope.get(POSITIONAL) or (UNKNOWN,)
        if "InPos" in header:
            items = self._expander(scope).fields(header.get("Items", [])) or [UNKNOWN]
            return [(item, stdin) for item in dict.fromkeys(items)]
        if "Name" in header:
            return [(item, stdin) for item in arguments]
        self._expander(scope).search(header)
        if not header and stdin != UNKNOWN and 0 < len(lines := stdin.splitlines()) <= MAX_ROUNDS:
            return [(UNKNOWN, line) for line in lines]
        # It may be the loop that works through a script's arguments.
        return [(UNKNOWN, stdin if "\n" not in stdin else UNKNOWN)] * len(arguments[:MAX_ROUNDS])

    def _case(self, node: Node, scope: Scope, stdin: str) -> Outcome:
        expander, outcomes = self._expander(scope), []
        word = expander.text(node["Word"])
        for item in node.get("Items", []):
            patterns = [expander.text(pattern) for pattern in item["Patterns"]]
            is_sure = is_known(word + "".join(patterns)) and "*" not in word
            if not is_sure or any(fnmatchcase(word, pattern) for pattern in patterns):
                outcomes.append(self._list(item.get("Stmts", []), [scope], stdin))
                if is_sure and item.get("Op", ";;") == ";;":
                    return either(outcomes)
        return either([*outcomes, Outcome([scope], [])])

    def _simple(self, node: Node, scope: Scope, stdin: str) -> Outcome:
        words = self._expander(scope).fields(node.get("Args", []))
        inner = self._assigned(node.get("Assigns", []), scope)
        if not words:
            return Outcome([inner], [])
        if words[0] in ("builtin", "command") and "".join(words[1:2]) in BUILTINS:
            words = words[1:]
        name, *rest = words
        if name not in (*scope.functions, *BUILTINS, "eval", "source", "."):
            return outcome_of(words, scope, self.program(words, inner, stdin))
        command = Command(tuple(words), scope.cwd, scope.scripted)
        self.trace.commands.append(command)
        if name in scope.functions:
            return self._function(scope.functions[name], rest, inner, stdin)
        if name in BUILTINS:
            return BUILTINS[name](Invocation(rest, scope, stdin, self.trace))
        return self._evaluate(Call(self, command, inner, stdin, Arguments(rest, [], [])))

    def _function(self, body: Node, arguments: list[str], scope: Scope, stdin: str) -> Outcome:
        # A function that calls itself does nothing new, unless it multiplies in the background.
        is_repeat = (id(body), *arguments) in self._running
        if is_repeat and "'Background'" not in repr(body):
            return Outcome([scope], [])
        self._running.append((id(body), *arguments))
        with self.trace.deeper():
            outcome = self._statement(body, scope.set(POSITIONAL, *arguments), stdin)
        self._running.pop()
        before = scope.get(POSITIONAL) or ()
        after = [each.set(POSITIONAL, *before) for each in outcome.passed + outcome.failed]
        return Outcome(alternatives(after) or [scope], [], outcome.output)

    def _evaluate(self, call: Call) -> Outcome:
        """`eval` and `source` run text in this very shell."""
        name, *rest = call.command.words
        outcome, scope = Outcome([call.scope], []), call.scope
        if name == "eval":
            call.does(Kind.DELEGATES)
            text = " ".join(rest)
            return self._text(text, scope, call.stdin) if call.can_read(text) else outcome
        file = "".join(rest[:1])
        if is_shell_setup(file):
            call.does(Kind.RUNS_CODE)
            return outcome
        call.does(Kind.RUNS_SCRIPT, file)
        if call.can_read(text := call.read(file)):
            scripted = call.path(file) not in self.trace.contents
            with self.trace.within_file(call.command, False) if scripted else nullcontext():
                inner = self._text(text, replace(scope, scripted=scripted).set("0", file), UNKNOWN)
                after = [replace(each, scripted=scope.scripted) for each in inner.passed]
                outcome = Outcome(after or [scope], [], inner.output)
        return outcome

    def _assigned(self, assignments: list[Node], scope: Scope) -> Scope:
        for assignment in assignments:
            expander, name = self._expander(scope), assignment.get("Name", {}).get("Value", "")
            expander.search(assignment.get("Index"))
            if "Array" in assignment:
                elements = assignment["Array"].get("Elems", [])
                values = expander.fields([e["Value"] for e in elements if "Value" in e])
                values[:0] = scope.get(name) or () if assignment.get("Append") else ()
            else:
                before = scope.value(name) if assignment.get("Append") else ""
                values = [before + expander.text(assignment.get("Value"))]
            if name and not assignment.get("Naked"):
                scope = scope.set(name, *values)
        return scope

    def _expander(self, scope: Scope) -> Expander:
        return Expander(scope, self._substitute)

    def _substitute(self, node: Node, scope: Scope) -> str:
        with self.trace.deeper():
            output = self._list(node.get("Stmts", []), [scope], UNKNOWN).output
        if node["Type"] == "CmdSubst":
            return output.rstrip("\n")
        pipe = f"/dev/fd/{len(self.trace.contents) + 10}"
        self.trace.contents[pipe] = output
        return pipe


def _is_plain_chain(statement: Node) -> bool:
    is_chain = statement.get("Cmd", {}).get("Type") == "BinaryCmd"
    return is_chain and not statement.keys() & {"Redirs", "Negated"}
