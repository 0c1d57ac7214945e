"""Calls to a running service. It needs only the base install."""

import ipaddress
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from faultcast import progress
from faultcast.errors import FaultcastError, SettingsError
from faultcast.report.text import printable

LONGEST_NAME = 100  # of a repository
TIMEOUTS = (10, 600)  # seconds to connect, and then to wait for the answer


class ServerError(FaultcastError):
    """A service cannot be reached, or has refused."""


def token_from_environment() -> str | None:
    token = os.environ.get("FAULTCAST_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise SettingsError("FAULTCAST_TOKEN may hold only ASCII characters, and no spaces.")
    return token or None


def as_repository_name(text: str) -> str:
    return printable(text).replace("/", "-")[:LONGEST_NAME]


def check_repository_name(name: str) -> None:
    if name in ("", ".", "..") or name != as_repository_name(name):
        raise SettingsError(
            f"{name!r} cannot name a repository. Use up to {LONGEST_NAME} characters and no slash."
        )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Client:
    """The token goes to the address that was given and to no other: no redirect is followed."""

    def __init__(self, url: str, token: str | None = None) -> None:
        host = None
        with suppress(ValueError):
            parts = urlsplit(url)
            host = parts.hostname if parts.scheme in ("http", "https") else None
        if not host or parts.username or parts.query or parts.fragment:
            raise SettingsError("A server's address looks like https://faultcast.example.com.")
        self.url, self._is_local = url.rstrip("/"), is_loopback(host)
        self._token = token or token_from_environment()
        if not self._token:
            raise SettingsError(
                f"Set FAULTCAST_TOKEN to a token of {self.url}. `faultcast tokens create` makes "
                "one there."
            )
        if parts.scheme == "http" and not self._is_local:
            progress.note(f"The token goes to {self.url} unencrypted. Use https if you can.")

    def predict(
        self, model: str, name: str, content: bytes, sheet: str | None = None, **options: Any
    ) -> dict[str, Any]:
        """The JSON of `faultcast predict` for a table file. ``options`` are named as its flags."""
        return self._json(self._send_table(model, name, content, sheet, options))

    def report(
        self, model: str, name: str, content: bytes, sheet: str | None = None, **options: Any
    ) -> str:
        """As `predict`, as an HTML page."""
        return self._send_table(model, name, content, sheet, options | {"format": "html"}).text

    def publish_scan(self, name: str, document: Mapping[str, Any]) -> dict[str, Any]:
        """Send the JSON of a scan. The answer is its stored summary."""
        check_repository_name(name)
        return self._json(self._post(f"repositories/{quote(name)}/scans", json=document))

    def _send_table(
        self, model: str, name: str, content: bytes, sheet: str | None, options: dict[str, Any]
    ) -> Any:
        return self._post(
            f"models/{quote(model, safe='@')}/predict-file",
            params=options,
            data={"sheet": sheet},
            files={"file": (name, content)},
        )

    def _post(self, path: str, **content: Any) -> Any:
        import requests

        def authorize(request: Any) -> Any:  # a plain header would lose to the user's .netrc
            request.headers["Authorization"] = f"Bearer {self._token}"
            return request

        with requests.Session() as session:
            if self._is_local:
                content["proxies"] = {"http": "", "https": "", "all": ""}
            try:
                response = session.post(
                    f"{self.url}/api/v1/{path}",
                    auth=authorize,
                    allow_redirects=False,
                    timeout=TIMEOUTS,
                    **content,
                )
            except requests.RequestException as error:
                raise ServerError(
                    f"Cannot reach {self.url} ({type(error).__name__}). Check the address, and "
                    "that `faultcast serve` runs there."
                ) from error
        if response.is_redirect:
            raise ServerError(
                f"{self.url} redirects to {response.headers['location'][:200]}, and a token is "
                "never sent on. If you trust that server, name it instead."
            )
        if response.status_code >= 300:
            detail = response.reason
            with suppress(ValueError, KeyError, TypeError):
                detail = response.json()["detail"]
            raise ServerError(f"{self.url} answered {response.status_code}: {detail}")
        return response

    def _json(self, response: Any) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(answer := response.json(), dict) and answer.keys() & {
                "model",
                "received",
            }:
                return answer
        raise ServerError(f"{self.url} does not answer as faultcast does. Check the address.")
