"""Finding a way through a graph that ends where it began."""

from collections.abc import Callable, Iterable


def shortest_circle(start: list[str], onward: Callable[[str], Iterable[str]]) -> list[str]:
    """It opens with `start`, and goes on for at least one more step. Empty if there is none."""
    routes, seen = [start], set(start)
    for route in routes:
        for name in onward(route[-1]):
            if name == start[0]:
                return [*route, name]
            if name not in seen:
                seen.add(name)
                routes.append([*route, name])
    return []
