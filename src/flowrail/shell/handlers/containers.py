"""A command in a container, whose paths are the project's only where that is mounted."""

from dataclasses import replace

from flowrail.shell.arguments import Arguments
from flowrail.shell.call import Call
from flowrail.shell.effects import CHANGING, Kind

_SWITCHES = (
    *("--rm", "--detach", "--interactive", "--tty", "--no-TTY", "--init", "--privileged"),
    *("--read-only", "--no-deps", "--build", "--service-ports", "--quiet", "--remove-orphans"),
)
_LETTERS_WITH_VALUE = ("-e", "-u", "-w", "-v", "-p", "-m", "-l", "-h")
# Where a compose file or a running container most often has the project.
_USUAL_MOUNTS = ("/app", "/src", "/code", "/workspace", "/usr/src/app", "/var/www/html")
_THROWAWAY = "/(container)"


def container(call: Call) -> None:
    words = call.arguments.words
    at = next(n for n, word in enumerate(words) if word.lower() in ("run", "exec"))
    long_options = {word for word in words if word.startswith("--")} - {*_SWITCHES}
    arguments = Arguments.parse(words[at + 1 :], {*long_options, *_LETTERS_WITH_VALUE})
    own = arguments.before(0)
    is_throwaway = words[at] == "run" and "compose" not in call.command.words[0]
    mounts = {} if is_throwaway else dict.fromkeys(_USUAL_MOUNTS, call.scope.cwd)
    for volume in own.values("-v", "--volume"):
        host, inside, *_ = [*volume.split(":"), ""]
        mounts[inside.rstrip("/") or _THROWAWAY] = call.path(
            host if "/" in host or host == "." else f"/{host}"
        )
    fallback = next(iter(mounts), _THROWAWAY) if is_throwaway else "."
    scope = call.scope.inside(own.value("-w", "--workdir") or fallback)

    call.does(Kind.RUNS_CODE)
    effects = call.trace.effects
    start = len(effects)
    call.output = call.run([*own.values("--entrypoint"), *arguments.rest(1)], scope)
    inner, effects[start:] = effects[start:], []
    for effect in inner:
        mount = next((m for m in mounts if f"{effect.path}/".startswith(f"{m}/")), None)
        if mount and not effect.path.startswith(call.scope.cwd):
            effects.append(replace(effect, path=mounts[mount] + effect.path[len(mount) :]))
        elif not (is_throwaway and effect.kind in CHANGING):
            effects.append(effect)
