"""The real server, over a socket. `test_behind_proxy` has what only the proxy can refuse early."""

import gc
import re
import socket
import tempfile
import threading
import weakref

import httpx
import pytest
from django.db import OperationalError
from waitress import create_server, wasyncore

from benchmarks.servers import wait_until
from regardlab.server.web_server import bound_bodies, open_server, port_of
from studies.accounts.tokens import create_token

pytestmark = pytest.mark.django_db(transaction=True)
ROWS = b"id,text,notes\n" + b"".join(b"%d,Satz,%s\n" % (n, b"x" * 10_000) for n in range(150))


@pytest.fixture
def port():
    server = open_server("127.0.0.1", 0, threads=2)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield port_of(server)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    thread.join(5)


@pytest.fixture
def token(researcher):
    return f"Bearer {create_token(researcher)[1]}"


def head(path, *headers):
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]).encode()


def first_answer(port, path, *headers, body=b""):
    """What the server says without having been sent the rest of the body."""
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(head(path, *headers) + body)
        return connection.makefile("rb").readline().decode().split()[1]


def test_a_strangers_large_body_is_refused(port):
    large, body = "Content-Length: 1000001", bytes(1_000_001)
    assert first_answer(port, "/sign-in/", large, body=body) == "413"
    made_up = "Authorization: Bearer abc"
    assert first_answer(port, "/api/import-study/", large, made_up, body=body) == "413"
    chunks = (b"2710\r\n" + b"x" * 10_000 + b"\r\n") * 101 + b"0\r\n\r\n"
    assert first_answer(port, "/sign-in/", "Transfer-Encoding: chunked", body=chunks) == "413"


def test_a_body_past_the_upload_limit_is_refused_from_the_headers(port, token):
    request = (port, "/api/import-study/", f"Authorization: {token}")
    assert first_answer(*request, "Expect: 100-continue", "Content-Length: 1000000000") == "100"
    assert first_answer(*request, "Content-Length: 1000000001") == "413"


def test_a_proxy_is_told_whose_body_to_read(port, token):
    request, researcher = (port, "/api/import-study/"), f"Authorization: {token}"
    assert first_answer(*request, "X-Pending-Length: 1000000") == "204"
    assert first_answer(*request, "X-Pending-Length: 1000001") == "403"
    assert first_answer(*request, "X-Pending-Length: 1000000000", researcher) == "204"
    assert first_answer(*request, "X-Pending-Length: " + "9" * 5000, researcher) == "403"


def test_a_programs_own_server_gets_the_upload_limit():
    server = create_server(print, host="127.0.0.1", port=0, threads=1)
    bound_bodies(server)
    server.task_dispatcher.shutdown()
    server.close()
    assert server.adj.max_request_body_size == 1_000_000_001


def test_a_client_that_sends_all_before_it_reads_gets_the_refusal(port):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        headers = ("Content-Length: 30000000", "Connection: close")
        connection.sendall(head("/sign-in/", *headers) + bytes(30_000_000))
        assert b"larger than the limit of 1 MB" in connection.makefile("rb").read()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_researchers_upload_arrives_whole(port, study, token, chunked):
    url = f"http://127.0.0.1:{port}/api/studies/{study.slug}/batches/import/"
    form = httpx.Request("POST", url, data={"batch": "A", "holds": "items"}, files={"files": ROWS})
    headers = {"Authorization": token, "Content-Type": form.headers["Content-Type"]}
    with httpx.Client(headers=headers, trust_env=False) as client:
        for added in (150, 0):  # The connection serves the next request too.
            answer = client.post(url, content=iter([form.read()]) if chunked else form.read())
            assert answer.json()["counts"]["items_added"] == added


def test_a_request_that_django_cannot_even_read_is_answered(port):
    unreadable = "Content-Type: text/plain; name*=no-such-encoding''a"
    assert first_answer(port, "/sign-in/", "X-Pending-Length: 1000001", unreadable) == "500"


def test_an_upload_during_an_outage_is_asked_to_come_again(port, token, monkeypatch):
    def fail(*query):
        raise OperationalError("server closed the connection unexpectedly")

    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", fail)
    headers = (f"Authorization: {token}", "Content-Length: 2000000")
    assert first_answer(port, "/api/import-study/", *headers, body=bytes(2_000_000)) == "503"
    monkeypatch.undo()


def test_an_abandoned_upload_leaves_no_temporary_file(port, token, monkeypatch):
    spooled, temporary_file = [], tempfile.TemporaryFile

    def spool(*arguments):
        spooled.append(weakref.ref(file := temporary_file(*arguments)))
        return file

    monkeypatch.setattr(tempfile, "TemporaryFile", spool)
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        sent = head("/api/import-study/", f"Authorization: {token}", "Content-Length: 9000000")
        connection.sendall(sent + bytes(3_000_000))
        wait_until(lambda: spooled, 10)

    def is_released():
        gc.collect()  # Waitress leaves the file to the collector.
        return not any(file() for file in spooled)

    wait_until(is_released, 10)


def test_requests_sent_around_an_upload_are_answered_in_order(port, token):
    health = b"GET /health/ HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    headers = (f"Authorization: {token}", "Content-Length: 2000000", "Expect: 100-continue")
    upload = head("/api/studies/absent/batches/import/", *headers) + bytes(2_000_000)
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(health + b"\r\n" + upload + health + b"Connection: close\r\n\r\n")
        answers = re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())
    assert answers == [b"200", b"100", b"404", b"200"]
