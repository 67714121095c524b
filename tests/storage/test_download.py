import hashlib
import random
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from seqloom.errors import SeqloomError
from seqloom.storage import download
from seqloom.storage.download import RemoteFile, RemoteZip, fetch

CONTENT = random.Random(0).randbytes(600_000)
CUT = 2 * 65_536


class Handler(BaseHTTPRequestHandler):
    """Each request takes the next of the server's faults, and is served well once they run out."""

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((self.path, start))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            return self.send_error(fault)
        start = 0 if fault == "no ranges" else start
        body = {"wrong": CONTENT[::-1], "endless": CONTENT * 20}.get(fault, CONTENT[start:])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[:CUT] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("SEQLOOM_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "RETRY_DELAYS", (0, 0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.asked, server.handle_error = [], [], lambda *_: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        digest = hashlib.sha256(CONTENT).hexdigest()
        server.remote = RemoteFile(f"{server.url}/origin.zip", digest, len(CONTENT))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def target(tmp_path):
    return tmp_path / "data.zip"


@pytest.mark.parametrize(
    ("faults", "offsets"),
    [
        ([], [0]),
        ([503, 429], [0, 0, 0]),
        (["cut"] * 4, [0, CUT, 2 * CUT, 3 * CUT, 4 * CUT]),
        (["cut", "no ranges"], [0, CUT]),
    ],
)
def test_it_retries_resumes_and_then_uses_its_cache(server, target, faults, offsets):
    server.faults = list(faults)
    for _ in range(2):
        assert fetch(server.remote, target).read_bytes() == CONTENT
    assert [offset for _, offset in server.asked] == offsets


@pytest.mark.parametrize(
    ("left", "offsets"), [(CONTENT[:99], [99]), (b"x" * 99, [99, 0])], ids="ab"
)
def test_it_goes_on_from_an_earlier_run(server, target, left, offsets):
    target.with_name("data.zip.part").write_bytes(left)
    assert fetch(server.remote, target).read_bytes() == CONTENT
    assert [offset for _, offset in server.asked] == offsets


@pytest.mark.parametrize(
    ("faults", "message"),
    [(["wrong"], "checksum"), (["endless"], "checksum"), ([404], "404"), ([500] * 4, "500")],
)
def test_a_bad_download_never_takes_the_files_place(server, target, faults, message):
    server.faults = list(faults)
    with pytest.raises(SeqloomError, match=message):
        fetch(server.remote, target)
    assert not list(target.parent.glob("data*"))
    assert len(server.asked) == len(faults)


def test_a_corrupt_cache_is_replaced(server, target):
    target.write_bytes(CONTENT[::-1])
    assert fetch(server.remote, target).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("mirrored", "requests"), [(CONTENT, 0), (b"other", 1), (None, 1)], ids="abc"
)
def test_a_mirror_folder_comes_first_and_is_checked(
    server, target, monkeypatch, mirrored, requests
):
    mirror = target.parent / "mirror"
    mirror.mkdir()
    if mirrored:
        (mirror / "data.zip").write_bytes(mirrored)
    monkeypatch.setenv("SEQLOOM_MIRROR", str(mirror))
    assert fetch(server.remote, target).read_bytes() == CONTENT
    assert len(server.asked) == requests


def test_a_mirror_address_is_asked_by_the_catalogs_file_name(server, target, monkeypatch):
    monkeypatch.setenv("SEQLOOM_MIRROR", f"{server.url}/mirror/")
    server.faults = [404]
    fetch(server.remote, target)
    assert [path for path, _ in server.asked] == ["/mirror/data.zip", "/origin.zip"]


@pytest.mark.parametrize("listening", [False, True])
def test_offline_one_message_says_what_to_do(server, target, monkeypatch, listening):
    monkeypatch.setattr(download, "TIMEOUTS", (0.2, 0.2))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("SEQLOOM_MIRROR", f"http://user:secret@{address}")
        with pytest.raises(SeqloomError) as raised:
            fetch(replace(server.remote, url=f"http://{address}/a.zip"), target, "Try the sample.")
    for part in (f"http://{address}/a.zip", str(target), "SEQLOOM_MIRROR", "Try the sample."):
        assert part in str(raised.value)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("level", [0, 9])
def test_a_zip_is_known_by_its_member_however_it_is_packed(server, target, monkeypatch, level):
    mirror, text = target.parent / "mirror", b"text " * 50_000
    mirror.mkdir()
    with zipfile.ZipFile(mirror / target.name, "w", zipfile.ZIP_DEFLATED, True, level) as archive:
        archive.writestr("member", text)
    monkeypatch.setenv("SEQLOOM_MIRROR", str(mirror))
    remote = RemoteZip(server.remote.url, 5000, "member", len(text), hashlib.sha1(text).hexdigest())
    assert fetch(remote, target).read_bytes() == (mirror / target.name).read_bytes()
    with pytest.raises(SeqloomError, match="checksum is not 0, for member"):
        fetch(replace(remote, sha1="0"), target)
