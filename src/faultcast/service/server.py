"""Running one replica: the socket, the first token, the workers and uvicorn."""

import gc
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.formparsers import MultiPartParser

from faultcast import progress
from faultcast.errors import SettingsError
from faultcast.model.methods import default_settings
from faultcast.model.store import ModelStore
from faultcast.service.app import create_app
from faultcast.service.client import is_loopback, token_from_environment
from faultcast.service.core import Service
from faultcast.service.database import Database
from faultcast.service.jobs.supervisor import run_as_daemon, running_workers
from faultcast.service.limits import MEGABYTE, Limits

SHORTEST_TOKEN = 20


def serve(
    store: ModelStore, database: Database, limits: Limits, host: str, port: int, workers: int
) -> None:
    """Serve until a signal says to stop. Requests in hand are answered first."""
    secret = token_from_environment()
    if secret and len(secret) < SHORTEST_TOKEN and not is_loopback(host):
        raise SettingsError(
            f"FAULTCAST_TOKEN has {len(secret)} characters, and a server that others can reach "
            f"needs at least {SHORTEST_TOKEN}. Make one with: openssl rand -hex 32"
        )
    with _listen(host, port) as listener:
        store.check()
        database.migrate()
        service = Service(store, database, limits)
        settings = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,  # longer than a proxy's, which would else reuse a closed one
            timeout_graceful_shutdown=20,
        )
        _prepare_process(limits)
        _announce(service, _address(listener), secret)
        with running_workers(database, workers), suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])


def _prepare_process(limits: Limits) -> None:
    run_as_daemon()
    MultiPartParser.spool_max_size = limits.body_mb * MEGABYTE  # no sent file touches the disk
    default_settings("auto")  # loads scikit-learn now, not in the midst of predictions
    gc.freeze()  # or each full collection walks all that was imported, for tens of milliseconds
    sys.setswitchinterval(0.0005)  # a thread that reads a table must often yield to single rows


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _announce(service: Service, url: str, secret: str | None) -> None:
    progress.note(f"Models: {service.store.location}")
    progress.note(f"Database: {service.database.location}")
    progress.note(f"Serving on {url}. Stop it with Ctrl-C.")
    token = service.tokens.first(secret)
    if secret and not service.tokens.find(secret):
        progress.note("FAULTCAST_TOKEN was revoked, and stays so. Set another.")
    elif token and not secret:
        progress.note(f"Your token, shown this once: {token.secret}")
        progress.note(f"Sign in: {url}/sign-in?code={service.sessions.link_code(token)}")
    else:
        progress.note(f"Sign in with a token: {url}/sign-in")
