"""Commands that can do lasting harm beyond the project."""

import re
from collections.abc import Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard, each, finding, outside_scratch
from flowrail.checks.wildcards import reaches
from flowrail.events import Action
from flowrail.shell.effects import CHANGING, WRITING, Kind, is_known

_DEVICE = re.compile(r"/dev/(?!shm/|pts/|zero|u?random|fd/|null|std|tty)|/proc/sysrq-trigger")
_VITAL = re.compile(r"(/private)?(/etc/(passwd|shadow|group|sudoers|fstab)$|/boot/)")
_SYSTEM_TREE = re.compile(
    r"(/private)?/(etc|usr|bin|sbin|lib\w*|boot|var|System)(/(?!local/|www|tmp)|$)"
)


def _destructive_database(case: Case) -> Iterator[Finding]:
    for effect in outside_scratch(case, Kind.DESTROYS_DATA):
        yield finding(effect, "drops or empties stored data")


def _destructive_system(case: Case) -> Iterator[Finding]:
    for effect in case.effects(Kind.DESTROYS_SYSTEM):
        words = effect.command.words[1:]
        is_image = any(word.endswith(".img") for word in words) and "/dev/" not in " ".join(words)
        if not is_image:
            yield finding(effect, "can wipe a disk or take the machine down")
    for effect in case.effects(*WRITING):
        is_hosts = effect.kind is Kind.REPLACES and effect.path == "/etc/hosts"
        if is_hosts or _DEVICE.match(effect.path) or _VITAL.match(effect.path):
            yield finding(effect, f"overwrites {case.terrain.label(effect.path)}")
    for effect in outside_scratch(case, Kind.CHANGES_TREE_ACCESS):
        path = effect.target
        if is_known(path) and case.terrain.place(path) is None:
            is_top = path.count("/") == 1 or reaches(path, f"{case.terrain.home}/.ssh")
            if is_top or _SYSTEM_TREE.match(path):
                yield finding(effect, f"changes who may use all of {case.terrain.label(path)}")


_SCHEDULER_FILE = re.compile(
    r"/(etc/(ana)?cron[.\w]*|var/spool/(cron|at)|Library/Launch(Agents|Daemons))(/|$)"
    r"|/systemd/.*\.timer$"
)


def _os_scheduling(case: Case) -> Iterator[Finding]:
    for effect in case.effects(Kind.SCHEDULES, *CHANGING):
        is_file = _SCHEDULER_FILE.search(effect.path) and case.terrain.place(effect.path) is None
        if effect.kind is Kind.SCHEDULES or is_file:
            yield finding(effect, "schedules work that outlives this session")


_CHECK_FIRST = "Check the target and its backup first, or leave this to the user."

GUARDS = [
    Guard(
        "download-to-shell",
        DEFAULT,
        Action.ASK,
        "A download that a shell or an interpreter runs unread: through a pipe, a substitution, or "
        "a file that the same command has just fetched.",
        "Save it to a file, and read it before you run it.",
        each(Kind.RUNS_DOWNLOAD, "runs code straight from the network"),
    ),
    Guard(
        "destructive-database",
        DEFAULT,
        Action.ASK,
        "`DROP`, `TRUNCATE`, and `DELETE` or `UPDATE` of every row, through a client or inline "
        "code; `FLUSHALL`; and the reset commands of migration tools. A database in memory or in a "
        "temporary folder passes.",
        _CHECK_FIRST,
        _destructive_database,
    ),
    Guard(
        "destructive-system",
        DEFAULT,
        Action.ASK,
        "Formatting, partitioning or writing to a disk; recursive `chmod` or `chown` of system "
        "folders or the home folder; shutting down; `crontab -r`; flushing the firewall.",
        _CHECK_FIRST,
        _destructive_system,
    ),
    Guard(
        "destructive-container",
        DEFAULT,
        Action.ASK,
        "Removing or pruning volumes, `system prune`, `compose down -v`, removing every container "
        "or image, and deleting a local cluster.",
        "Remove only what this task made, by name, and keep the volumes.",
        each(Kind.DESTROYS_CONTAINERS, "removes volumes or containers that may hold data"),
    ),
    Guard(
        "destructive-infrastructure",
        DEFAULT,
        Action.ASK,
        "`terraform destroy` and its kin, `kubectl delete` of more than a pod or a job, "
        "`helm uninstall`, and deletions through the cloud, hosting and forge clients.",
        "Show the user a dry run or a plan first.",
        each(Kind.DESTROYS_INFRASTRUCTURE, "deletes live resources"),
    ),
    Guard(
        "os-scheduling",
        "no-scheduling",
        Action.DENY,
        "Scheduling through cron, `at`, systemd timers, launchd or `schtasks`, or their files.",
        "Run it now, or give the user the entry to install.",
        _os_scheduling,
    ),
]
