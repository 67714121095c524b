"""`seqloom serve`."""

import logging
import os
import re
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import choosing_env
from seqloom.commands.starting import collect_as_usual
from seqloom.errors import SeqloomError

_GRACE_SECONDS = 5  # for requests that are under way when the server is stopped


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets anyone in.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option(
    "--model",
    "chosen",
    multiple=True,
    metavar="[NAME=]MODEL",
    help="Serve only these: a name, NAME@VERSION or a bundle's path.  [default: all]",
)
@choosing_env
@click.option("--allow-host", multiple=True, metavar="NAME", help="A proxy's public host name.")
def serve(
    host: str, port: int, chosen: tuple[str, ...], env: str | None, allow_host: tuple[str, ...]
) -> None:
    """Answer over HTTP, with a page at / on which to try the models."""
    logging.basicConfig(format="%(message)s")
    with plain_errors(), _bound(host, port) as listener:
        import uvicorn

        from seqloom.serving.app import create_app
        from seqloom.serving.limits import MAX_CONNECTIONS
        from seqloom.serving.served import ServedModels
        from seqloom.training.cores import keep_freed_memory, thread_count

        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        is_open = not (allow_host or ip_address(address).is_loopback)
        others = [re.sub(r":\d+$", "", name) for name in allow_host]  # ports are not compared
        hosts = ["*"] if is_open else [shown, host, "localhost", *others]
        keep_freed_memory()
        with thread_count(1):  # the models share the cores among them
            models = ServedModels(chosen, env)
            settings = uvicorn.Config(
                create_app(models, hosts),
                log_level="warning",
                access_log=False,  # an address could hold a user's text
                limit_concurrency=MAX_CONNECTIONS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            collect_as_usual()
            sys.setswitchinterval(0.0005)  # how long a busy model keeps Python from the others
            names = ", ".join(each["name"] for each in models.about()) or "no trained model yet"
            click.echo(f"Serving at http://{shown}:{port}/ ({names})", err=True)
            with suppress(KeyboardInterrupt):  # it is how a server is meant to end
                uvicorn.Server(settings).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Before the models load, so that a port in use is reported at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SeqloomError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
