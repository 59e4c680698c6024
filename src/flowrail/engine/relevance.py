"""Running relevance passes: in a worker behind the session, or at once at a checkpoint."""

import time
from collections.abc import Callable, Iterator

from flowrail.config import Config
from flowrail.engine.model_calls import ModelCall, start_worker
from flowrail.engine.records import SessionRecords
from flowrail.engine.scene import Scene
from flowrail.engine.workspace import Workspace
from flowrail.events import Remark, Transcript
from flowrail.relevance.question import INSTRUCTIONS, Answer, digest, question, read_answer
from flowrail.relevance.schedule import Run
from flowrail.rules.catalog import Catalog
from flowrail.rules.rule import Rule
from flowrail.text import first_few, shorten

MAX_ASKED = 100
MAX_NEEDING_TERMS = 10


def undecided(catalog: Catalog, records: SessionRecords) -> Iterator[Rule]:
    selected, chosen = records.agent().selected, set(records.schedule.chosen)
    return (r for r in catalog.rankable if r.name not in selected and r.name not in chosen)


def is_needed(scene: Scene) -> bool:
    allowed = scene.config.relevance_enabled and not scene.workspace.rehearsal
    return allowed and any(undecided(scene.catalog, scene.records))


def request_pass(scene: Scene) -> None:
    if not is_needed(scene):
        return
    schedule, config = scene.records.schedule, scene.config
    if schedule.is_capped(config):
        if schedule.runs:
            scene.tell_once(
                f"the relevance pass has had its {schedule.runs} runs for this session. Patterns, "
                "keywords and checkpoints go on, and /flow:reload-rules starts it again."
            )
        return
    schedule.wanted = True
    if not schedule.has_worker(config, scene.now):
        schedule.renew_lease(config, scene.now)
        try:
            start_worker("relevance", scene.workspace, scene.origin.session_id)
        except OSError as error:
            scene.tell_once(f"the relevance pass did not start: {error}.")


def work(
    workspace: Workspace, session_id: str, open_transcript: Callable[[str], Transcript]
) -> None:
    """Run passes, spaced out, until no signal is waiting."""
    while True:
        config = workspace.config()
        with workspace.editing(session_id) as records:
            schedule, now = records.schedule, time.time()
            wait = schedule.seconds_to_wait(config, now)
            # A trailing run for a client that has quit waits for the session to be resumed.
            abandoned = schedule.runs > 0 and _has_quit(records.session.client_pid)
            stopped = abandoned or schedule.is_capped(config) or not config.relevance_enabled
            if stopped or not schedule.wanted:
                schedule.lease_until = 0.0
                return
            schedule.renew_lease(config, now)
            if not wait:
                schedule.wanted, schedule.last_started = False, now
        if wait:
            time.sleep(min(wait, 1))
        else:
            transcript = open_transcript(records.session.transcript)
            run_pass(workspace, session_id, transcript, config, config.relevance_model)


def run_pass(
    workspace: Workspace,
    session_id: str,
    transcript: Transcript,
    config: Config,
    model: str,
    plan: str | None = None,
) -> None:
    """Ask the model, holding no lock. With a plan, even an empty one, it is a checkpoint."""
    before = workspace.records(session_id)
    is_checkpoint, prompts = plan is not None, before.schedule.unjudged
    catalog = workspace.catalog(before.session.packages)
    rules = list(undecided(catalog, before))
    lacking: list[Rule] = []
    call = ModelCall(workspace, session_id, "checkpoint" if is_checkpoint else "relevance", model)
    answer, error = Answer([], []), ""
    try:
        remarks, end = transcript.remarks_since(0 if is_checkpoint else before.schedule.watermark)
        activity = digest([*remarks, *(Remark("user", prompt) for prompt in prompts)])
        if not rules or not (activity or plan):
            return
        rules = _likeliest(catalog, rules, "\n".join([*activity, plan or ""]))
        # A checkpoint keeps the user waiting, so it is asked for nothing more.
        has_terms = workspace.triggers.by_version() if not is_checkpoint else None
        if has_terms is not None and config.relevance_local:
            lacking = [rule for rule in rules if rule.version not in has_terms][:MAX_NEEDING_TERMS]
        asked = question(rules, activity, plan or "", [rule.name for rule in lacking])
        answer = read_answer(call.ask(INSTRUCTIONS, asked), rules)
        if lacking:
            workspace.triggers.add(
                {rule.version: answer.terms.get(rule.name, []) for rule in lacking}
            )
    except Exception as failure:  # Nobody watches the worker, so every failure goes in the log.
        error = str(failure).rstrip(".") or type(failure).__name__
    call.record(error=error)
    known = catalog.rules
    run = Run(
        at=call.started,
        seconds=round(time.time() - call.started, 1),
        model=model,
        chosen=answer.chosen,
        unknown=first_few([shorten(name, 40) for name in answer.unknown if name not in known], 5),
        error=error,
    )
    with workspace.editing(session_id) as records:
        schedule = records.schedule
        schedule.record(run)
        schedule.runs += not is_checkpoint
        if not error:
            schedule.watermark = end
            schedule.unjudged = [prompt for prompt in schedule.unjudged if prompt not in prompts]


def _likeliest(catalog: Catalog, rules: list[Rule], text: str) -> list[Rule]:
    if len(rules) <= MAX_ASKED:
        return rules
    open_names = {rule.name for rule in rules}
    best = catalog.ranker.best(text, len(catalog.rankable))
    return ([match.rule for match in best if match.rule.name in open_names] or rules)[:MAX_ASKED]


def _has_quit(pid: int) -> bool:
    import psutil

    return bool(pid) and not psutil.pid_exists(pid)
