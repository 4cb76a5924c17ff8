"""The operations as a JSON API, and the tools as MCP streamable HTTP, on the loopback address only."""

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from vmem import errors
from vmem.files import make_private_folder, open_private
from vmem.presentation.documents import to_json
from vmem.servers.calls import MAX_REQUEST_BYTES, Reply, Request, json_object
from vmem.servers.mcp_server import McpTools
from vmem.servers.service import Service

ADDRESS = "127.0.0.1"
_MIN_TOKEN_LENGTH = 16
_STATUSES: dict[type[Exception], int] = {
    errors.InvalidInputError: 400,
    errors.AmbiguousIdError: 400,
    errors.NotAllowedError: 403,
    errors.NotFoundError: 404,
    errors.StaleEditError: 409,
    errors.StoreBusyError: 503,
}


def stored_token(path: Path) -> str:
    """Return the token, which is made on first use and kept, so that clients need setting up only once."""
    try:
        make_private_folder(path.parent)
        with suppress(FileExistsError), open(path, "x", encoding="ascii", opener=open_private) as file:
            file.write(secrets.token_urlsafe(32))
        token = path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise errors.ConfigError(f"Cannot keep the token in {path}: {error.strerror}.") from error
    if len(token) < _MIN_TOKEN_LENGTH:
        raise errors.ConfigError(f"The token in {path} is too short. Delete the file to get a new one.")
    return token


def serve_http(service: Service, port: int, token: str | None, on_listening: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((ADDRESS, port))
    except (OSError, OverflowError) as error:
        raise errors.VmemError(
            f"Cannot listen on port {port}: {error}. Choose another with --port."
        ) from error
    with listener:
        port = listener.getsockname()[1]
        app = _Guard(_routes(service), port, token)
        config = uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=2)
        on_listening(f"http://{ADDRESS}:{port}")
        uvicorn.Server(config).run([listener])


def _routes(service: Service) -> ASGIApp:
    async def health(_request: HttpRequest) -> Response:
        return _json({"status": "ok"})

    async def operation(request: HttpRequest) -> Response:
        try:
            asked = msgspec.convert(json_object(await request.body() or b"{}"), Request)
            return _json(await run_in_threadpool(service.call, request.path_params["name"], asked))
        except (msgspec.ValidationError, UnicodeError) as error:
            return _json({"error": f"{error}. The body takes arguments, folder, session and agent."}, 400)
        except errors.VmemError as error:
            return _json({"error": str(error)}, _STATUSES.get(type(error), 500))

    return (
        McpTools(service)
        .server()
        .streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_REQUEST_BYTES,
            # The guard makes these checks, for every route.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            custom_starlette_routes=[
                Route("/health", health),
                Route("/v1/{name}", operation, methods=["POST"]),
            ],
        )
    )


class _Guard:
    """Keeps out web pages (by Host and Origin), other users of the machine (by the token) and huge bodies."""

    def __init__(self, app: ASGIApp, port: int, token: str | None) -> None:
        self._app = app
        self._hosts = (f"{ADDRESS}:{port}", f"localhost:{port}")
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        if headers.get("host", "").lower() not in self._hosts:
            return _json({"error": f"The Host header must be {self._hosts[0]}."}, 421)
        if headers.get("origin") not in (None, *(f"http://{host}" for host in self._hosts)):
            return _json({"error": "Requests from web pages are refused."}, 403)
        if path != "/health" and not self._authorised(headers.get("authorization", "")):
            return _json({"error": "Send the token as `Authorization: Bearer TOKEN`."}, 401)
        if "transfer-encoding" in headers:
            return _json({"error": "Send the body with a Content-Length."}, 411)
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _json({"error": f"A request can be at most {MAX_REQUEST_BYTES:,} bytes."}, 413)
        return None

    def _authorised(self, header: str) -> bool:
        scheme, _, given = header.partition(" ")
        return self._token is None or (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self._token.encode())
        )


def _json(document: Reply, status: int = 200) -> Response:
    return Response(to_json(document), status, media_type="application/json")
