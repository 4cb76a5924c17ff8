"""A JSON POST to a model's server, with bounded retries. No error holds a key or a password."""

from __future__ import annotations

import ipaddress
import json
import os
import re
import time
from base64 import b64encode
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from vmem.errors import ProviderError, UnbilledError
from vmem.model.clock import Deadline
from vmem.text.display import one_line
from vmem.text.secrets import redact

if TYPE_CHECKING:
    import ssl

    import httpx

RETRIES = 2
FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0
MAX_REPLY_BYTES = 64_000_000

TOO_LONG = re.compile(
    r"too (large|long|many tokens)|context (length|size|window)|exceed_context|tokens per request"
    r"|(less|fewer) than \d+ tokens|batch size",
    re.IGNORECASE,
)
"""How servers say that a request holds too much. llama-server says it with a 500."""

_CONNECT_TIMEOUT = 10.0
_GATEWAY_TIMEOUT = 504
_KEY_FIX = "Check the key in the variable that api_key_env names."
_FIXES = {
    401: _KEY_FIX,
    402: "Check the account's balance.",
    403: _KEY_FIX,
    404: "Check the model's name, and the url, which usually ends in /v1.",
    429: "Try again later, or check the account's limits.",
    501: "Start the server with this feature turned on.",
}


class RefusedError(UnbilledError):
    """The server answered with an error. `detail` is what it said."""

    def __init__(self, message: str, status: int, detail: str) -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail


class JsonEndpoint:
    """The endpoint at `path` under `url`. A wrong argument is a ValueError, which names the option."""

    def __init__(self, url: str, path: str, api_key_env: str | None, timeout: float) -> None:
        try:
            parts = urlsplit(str(url).strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        # An unescaped / ? or # in a password would leave the rest of it where errors show it.
        if not usable or "@" in parts.query + parts.fragment + parts.path.replace("/@", ""):
            raise ValueError("url must look like http://localhost:11434/v1")
        if not float(timeout) > 0:
            raise ValueError("timeout must be a positive number of seconds")
        if api_key_env is not None and not str(api_key_env).isidentifier():
            raise ValueError("api_key_env must be the name of an environment variable, not the key itself")
        full_path = f"{parts.path.rstrip('/').removesuffix(path)}{path}"
        self._url = parts._replace(path=full_path).geturl()
        self.address = redact(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{full_path}")
        """The URL as it may be shown."""
        self._local = _is_loopback(parts.hostname or "")
        self._api_key_env = api_key_env
        self._timeout = float(timeout)
        self._tls: ssl.SSLContext | None = None
        self._secrets = [value for _, value in parse_qsl(parts.query) if len(value) > 3]
        if parts.username or parts.password:
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            self._secrets += [b64encode(f"{user}:{password}".encode()).decode(), password or user]

    def post(self, body: object) -> Any:
        key = self._key()
        attempts = count()
        while True:
            response, content = self._exchange(body, key)
            if response.is_success:
                return self._parsed(content)
            wait = _wait_before_retry(response, content, next(attempts))
            if wait is None:
                raise self._refusal(response.status_code, content)
            time.sleep(wait)

    def quote(self, said: str) -> str:
        """Return what the server said, fit to show: some repeat the credentials that they were sent."""
        for secret in filter(None, (self._key(), *self._secrets)):
            said = said.replace(secret, "[redacted]")
        return one_line(redact(said[:4000]), 300)

    def _key(self) -> str:
        if self._api_key_env is None:
            return ""
        key = os.environ.get(self._api_key_env, "").strip()
        # A name in lower case may be a key that was pasted in its place.
        name = self._api_key_env if self._api_key_env.isupper() else "that api_key_env names"
        if not key:
            raise UnbilledError(
                "The variable {name} is not set. Put the key for {address} in it.",
                name=name,
                address=self.address,
            )
        if not (key.isascii() and key.isprintable()):
            raise UnbilledError(
                "The variable {name} holds characters that no key has. Set it again.", name=name
            )
        return key

    def _exchange(self, body: object, key: str) -> tuple[httpx.Response, bytes]:
        import httpx

        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        timeout = httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_TIMEOUT))
        deadline = Deadline.after(self._timeout)
        try:
            # Reading the certificates takes longer than a local model does.
            self._tls = self._tls or httpx.create_ssl_context(trust_env=not self._local)
            with (
                # What is meant for this machine must not leave it through a proxy.
                httpx.Client(timeout=timeout, trust_env=not self._local, verify=self._tls) as client,
                client.stream("POST", self._url, content=json.dumps(body), headers=headers) as response,
            ):
                content = bytearray()
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MAX_REPLY_BYTES:
                        raise ProviderError(
                            "{address} sent over {limit:,} bytes. Check the url.",
                            address=self.address,
                            limit=MAX_REPLY_BYTES,
                        )
                    if deadline.passed():
                        raise self._too_slow()
                return response, bytes(content)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise UnbilledError(
                "{address} cannot be reached ({reason}). Start the server, or check the url and any proxy.",
                address=self.address,
                reason=self.quote(str(error)),
            ) from None
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except httpx.HTTPError as error:
            raise ProviderError(
                "The connection to {address} broke ({reason}). See the server's log.",
                address=self.address,
                reason=self.quote(str(error)),
            ) from None
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            raise UnbilledError(
                "No request can be made to {address} ({reason}). "
                "Check the url, and the proxy and certificate variables.",
                address=self.address,
                reason=self.quote(str(error)),
            ) from None

    def _too_slow(self) -> ProviderError:
        return ProviderError(
            "{address} did not answer in {timeout:g} s. Raise timeout, or use a smaller model.",
            address=self.address,
            timeout=self._timeout,
        )

    def _parsed(self, content: bytes) -> Any:
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise ProviderError(
                "{address} did not answer with JSON. Check the url, which usually ends in /v1.",
                address=self.address,
            ) from None

    def _refusal(self, status: int, content: bytes) -> ProviderError:
        detail = self.quote(_error_text(content))
        if status < 400:
            fix = "Redirects are not followed: set url to the final address."
        else:
            fix = _FIXES.get(status, "Check the options." if status < 500 else "Try again later.")
        message = f"{self.address} answered {status}{f' ({detail})' if detail else ''}. {fix}"
        # Behind a gateway that gave up, the model may have run.
        return ProviderError(message) if status == _GATEWAY_TIMEOUT else RefusedError(message, status, detail)


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _error_text(content: bytes) -> str:
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        error = json.loads(content)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return content.decode(errors="replace")


def _wait_before_retry(response: httpx.Response, content: bytes, attempt: int) -> float | None:
    """Return the seconds to wait, or None if another try is of no use or could be paid for twice."""
    status = response.status_code
    passing = status in (408, 409, 429) or (status >= 500 and status not in (501, _GATEWAY_TIMEOUT))
    if attempt >= RETRIES or not passing or b"insufficient_quota" in content:
        return None
    if status == 500 and TOO_LONG.search(_error_text(content)):
        return None
    asked = _retry_after(response.headers)
    wait = FIRST_WAIT * 2.0**attempt if asked is None else max(0.0, asked)
    return wait if wait <= LONGEST_WAIT else None


def _retry_after(headers: httpx.Headers) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[name]) * scale
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(headers.get("retry-after", "")):
            return mktime_tz(moment) - time.time()
    return None
