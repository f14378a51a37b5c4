"""Serves the review page, to this machine only."""

import json
import secrets
import socket
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from shapewalk.errors import InputError
from shapewalk.io.corrections import MAX_BYTES
from shapewalk.workflows.review.desk import Desk
from shapewalk.workflows.review.guard import LOOPBACK, Guard

PAGE = Path(__file__).with_name("page")
# Windows takes media types from its registry, where a script's is often wrong.
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
MAX_REQUEST_BYTES = 2 * MAX_BYTES + 100  # The corrections before a change, and after it


class ReviewServer:
    """Listens from the moment it is made, at `address`, and answers during `run`."""

    def __init__(self, desk: Desk, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(f"Can't listen on port {port}; choose another with --port.") from error
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
        routes = [Mount(f"/{token}", routes=_routes(desk))]
        app = Starlette(routes=routes, exception_handlers={InputError: _refusal})
        config = uvicorn.Config(
            Guard(app, token=token, port=port),
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C or `stop`. A correction that is being saved is finished first."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _routes(desk: Desk) -> list[Route]:
    def listing(request: Request) -> Response:
        # Unlike orjson, json takes file names that are not Unicode.
        content = json.dumps({"folder": desk.root.name, "clips": desk.listing()})
        return Response(content, media_type="application/json")

    def view(request: Request) -> Response:
        clip = desk.view(request.path_params["clip"], request.path_params["track"])
        content = orjson.dumps(clip, option=orjson.OPT_SERIALIZE_NUMPY)
        return Response(content, media_type="application/json")

    def picture(request: Request) -> Response:
        jpeg = desk.picture(request.path_params["clip"], request.path_params["frame"])
        return Response(jpeg, media_type="image/jpeg")

    async def correct(request: Request) -> Response:
        await run_in_threadpool(desk.correct, request.path_params["clip"], *await _change(request))
        return Response(status_code=204)

    files = {f"/{path.name}": path for path in PAGE.iterdir() if path.suffix in MEDIA_TYPES}
    return [
        Route("/clips", listing),
        Route("/clips/{clip:int}/tracks/{track:int}", view),
        Route("/clips/{clip:int}/frames/{frame:int}", picture),
        Route("/clips/{clip:int}/corrections", correct, methods=["PUT"]),
        Route("/", partial(_page_file, PAGE / "index.html")),
        *(Route(name, partial(_page_file, path)) for name, path in files.items()),
    ]


def _page_file(path: Path, request: Request) -> Response:
    return Response(path.read_bytes(), media_type=MEDIA_TYPES[path.suffix])


async def _change(request: Request) -> tuple[Any, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise InputError(f"The corrections are over the limit of {MAX_BYTES >> 20} MiB.")
    try:
        change = orjson.loads(body)
        return change["before"], change["after"]
    except KeyError, TypeError, ValueError:
        raise InputError('Expected JSON with the entries "before" and "after".') from None


def _refusal(request: Request, error: Exception) -> Response:
    return Response(str(error).encode(errors="replace"), 422, media_type="text/plain")
