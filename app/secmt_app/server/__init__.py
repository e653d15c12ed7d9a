"""`secmt serve`: LibreTranslate's API in front of the pipeline."""

import asyncio
import ipaddress
import socket
import sys

import uvicorn

from secmt.common.languages import Pair
from secmt.config.requests import SystemChoice
from secmt.errors import InputError
from secmt_app.progress import ProgressDisplay
from secmt_app.server.api import make_app
from secmt_app.server.supervisor import Supervisor

SECONDS_TO_FINISH = 5


def serve(choice: SystemChoice, pairs: list[Pair], host: str, port: int, key: str | None) -> None:
    """Until Ctrl-C. It answers only once the model is loaded, so that a bad choice ends the command."""
    with _listener(host, port, key) as listener, Supervisor(choice, pairs) as supervisor:
        with ProgressDisplay() as show:
            names = supervisor.start(show)
        address, port = listener.getsockname()[:2]
        print(f"http://{f'[{address}]' if ':' in address else address}:{port}", flush=True)
        print(f"Serving {', '.join(map(str, pairs))} with {names}. Ctrl-C stops it.", file=sys.stderr)
        # No access log: a request's address may hold its text or the key.
        config = uvicorn.Config(
            make_app(supervisor, pairs, key),
            access_log=False,
            log_level="error",
            lifespan="off",
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        asyncio.run(_run(uvicorn.Server(config), listener, supervisor))


async def _run(server: uvicorn.Server, listener: socket.socket, supervisor: Supervisor) -> None:
    watching = asyncio.create_task(supervisor.watch())
    try:
        await server.serve([listener])
    finally:
        watching.cancel()


def _listener(host: str, port: int, key: str | None) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)[0]
        if not key and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"On {host}, other machines could read the memory's translations.",
                "Set SECMT_SERVE_KEY to a long random key, and give it to the clients.",
            )
        listener = socket.create_server(address, family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}.", "Choose another --host or --port."
        ) from error
    # Or a reply's head and body would wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
