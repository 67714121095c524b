"""Starting a server, and timing requests to it."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

SERVE = ["-m", "seqloom", "serve", "--port"]


@contextmanager
def running(folder, words):
    """A server's port and process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, *words, str(port)], cwd=folder, stderr=subprocess.PIPE
    )
    try:
        while server.poll() is None:
            try:
                asyncio.run(client(port, [request("classify", ["Smith"])] * 200))
                break
            except OSError:
                time.sleep(0.2)
        yield port, psutil.Process(server.pid)
    finally:
        server.kill()


def request(path, texts, **options):
    body = json.dumps({"texts": texts} | options).encode()
    head = f"POST /v1/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def client(port, requests):
    """Each one's milliseconds, or None for an error. A library would be the bottleneck."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    times = []
    for each in requests:
        started = time.perf_counter()
        writer.write(each)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        times.append(1000 * (time.perf_counter() - started) if b" 200 " in head[:13] else None)
    writer.close()
    return times
