"""The part of GitHub's REST API that tasks use, on loopback, for the real `gh`."""

from __future__ import annotations

import json
import shutil
import subprocess
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from filelock import FileLock

from rig.install import cache_folder

GH_VERSION = "2.102.0"

Json = dict[str, Any]


class Response(NamedTuple):
    status: int
    content: object = None
    headers: tuple[tuple[str, str], ...] = ()


def gh_binary() -> Path | None:
    """The machine's own, or else conda-forge's if `micromamba` is there to fetch it."""
    if found := shutil.which("gh"):
        return Path(found)
    cache = cache_folder()
    program = cache / f"gh-{GH_VERSION}/bin/gh"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "gh.lock"):
        if not program.exists() and shutil.which("micromamba"):
            options = [
                "--quiet",
                "--yes",
                "--channel=conda-forge",
                f"--prefix={program.parents[1]}",
            ]
            subprocess.run(["micromamba", "create", *options, f"gh={GH_VERSION}"], check=True)
    return program if program.exists() else None


class GitHub:
    def __init__(self) -> None:
        self.issues: list[Json] = []
        self.labels: dict[str, Json] = {}
        self.failures: deque[Response] = deque()
        """The next requests get these."""
        self.requests: list[str] = []
        self._turn = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))

    def __enter__(self) -> GitHub:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def environment(self, settings: Path) -> dict[str, str]:
        """`gh` speaks plain HTTP to this one host name, and the proxy setting brings it here."""
        return {
            "GH_HOST": "github.localhost",
            "GH_REPO": "team/shop",
            "GH_TOKEN": "stand-in",
            "GH_CONFIG_DIR": str(settings),
            "GH_TELEMETRY": "false",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "HTTP_PROXY": f"http://127.0.0.1:{self._server.server_port}",
        }

    def open_issue(self, title: str, body: str, labels: list[str]) -> Json:
        number = len(self.issues) + 1
        issue = {"number": number, "title": title, "body": body, "labels": labels, "state": "open"}
        self.issues.append(
            issue | {"html_url": f"http://github.localhost/team/shop/issues/{number}"}
        )
        return self.issues[-1]

    def answer(self, method: str, target: str, body: Json, login: str | None) -> Response:
        address = urlsplit(target)
        route = address.path.removeprefix("/repos/team/shop/").split("/")
        with self._turn:
            self.requests.append(f"{method} {'/'.join(route)}")
            if self.failures:
                return self.failures.popleft()
            if not login:  # The repository is private.
                return Response(404, {"message": "Not Found"})
            return self._route(method, route, dict(parse_qsl(address.query)), body)

    def _route(self, method: str, route: list[str], query: dict[str, str], body: Json) -> Response:
        match method, route:
            case "GET", ["issues"]:
                size, page = min(100, int(query["per_page"])), int(query["page"])
                labelled = (each for each in self.issues if query["labels"] in each["labels"])
                found = [issue for issue in labelled if issue["state"] == query["state"]]
                found = found[::-1] if query["direction"] == "desc" else found
                return Response(200, found[size * (page - 1) : size * page])
            case "POST", ["issues"]:
                return Response(201, self.open_issue(**body))
            case "GET" | "PATCH", ["issues", number] if int(number) <= len(self.issues):
                self.issues[int(number) - 1] |= body
                return Response(200, self.issues[int(number) - 1])
            case "POST", ["labels"] if body["name"] in self.labels:
                errors = [{"resource": "Label", "code": "already_exists", "field": "name"}]
                return Response(422, {"message": "Validation Failed", "errors": errors})
            case "POST", ["labels"]:
                return Response(201, self.labels.setdefault(body["name"], body))
            case "GET", ["labels", name] if name in self.labels:
                return Response(200, self.labels[name])
            case "DELETE", ["labels", name] if self.labels.pop(name, None):
                return Response(204)
        return Response(404, {"message": "Not Found"})


def _handler_for(github: GitHub) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def _serve(self) -> None:
            sent = self.rfile.read(int(self.headers["content-length"] or 0))
            if self.headers["transfer-encoding"] == "chunked":
                while size := int(self.rfile.readline(), 16):
                    sent += self.rfile.read(size + 2)[:-2]
                self.rfile.readline()
            body, login = json.loads(sent or "{}"), self.headers["authorization"]
            status, content, headers = github.answer(self.command, self.path, body, login)
            self.send_response(status)
            for name, value in ("content-type", "application/json"), *headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if content is None else json.dumps(content).encode())

        do_GET = do_POST = do_PATCH = do_DELETE = _serve  # noqa: N815

        def log_message(self, *_: object) -> None:
            pass

    return Handler


if __name__ == "__main__":
    raise SystemExit(0 if gh_binary() else "The tests of the GitHub store need `gh`.")
