"""Fifty raters at once, over HTTP, against two server processes that share one database."""

import random
import re
import subprocess
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.db import connection

from annotation.models import Hold, Rater, Rating
from annotation.raters.invitations import invite
from benchmarks.servers import free_port, wait_until
from studies.core.scales import BY_WORD
from tests.annotation.raters import new_batch
from tests.forks import PYTHON
from tests.processes import ROOT

RATERS, ITEMS = 50, 120
# There is no TLS here, and each client would read all root certificates for it.
CLIENT = {"timeout": 120, "trust_env": False, "verify": False}


@pytest.fixture
def servers(process_environment):
    ports = [free_port(), free_port()]
    command = [PYTHON, "-m", "regardlab", "serve", "--threads", "25", "--port"]
    processes = [
        subprocess.Popen([*command, str(port)], cwd=ROOT, env=process_environment) for port in ports
    ]

    def answers(url):
        try:
            return httpx.get(f"{url}/sign-in/", **CLIENT).is_success
        except httpx.TransportError:
            return False

    try:
        urls = [f"http://127.0.0.1:{port}" for port in ports]
        wait_until(lambda: all(map(answers, urls)))
        yield urls
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.both_databases
def test_fifty_raters_leave_each_item_with_five_ratings_and_no_request_fails(study, servers):
    batch, invitation = new_batch(study, ITEMS), invite(study)

    def skip_introduction():
        Rater.objects.update(ready=True)
        connection.close()

    start = threading.Barrier(RATERS, skip_introduction, timeout=120)

    def work(number):
        rng, acknowledged = random.Random(number), {}
        with httpx.Client(base_url=servers[number % 2], **CLIENT) as client:

            def post(path, **content):
                headers = {"X-CSRFToken": client.cookies["csrftoken"]}
                response = client.post(path, headers=headers, **content)
                assert response.status_code in (200, 302), response.text
                return response

            nonce = re.search(r'name="nonce" value="(\w+)"', client.get(invitation.path).text)[1]
            path = post(invitation.path, data={"nonce": nonce}).headers["Location"]
            start.wait()
            queue = post(f"/api{path}answers/", json={}).json()["queue"]
            while queue:
                answer = {"id": queue[0]["id"], "revision": 1, "answer": rng.choice(list(BY_WORD))}
                for _ in range(1 + (rng.random() < 0.1)):  # As if the reply had been lost.
                    reply = post(f"/api{path}answers/", json={"answers": [answer]}).json()
                    assert reply["receipts"][0]["outcome"] == "saved"
                acknowledged[path.split("/")[2], answer["id"]] = BY_WORD[answer["answer"]]
                queue = reply["queue"]
        return acknowledged

    with ThreadPoolExecutor(RATERS) as pool:
        acknowledged = {k: v for own in pool.map(work, range(RATERS)) for k, v in own.items()}

    stored = Rating.objects.values_list("rater__token", "item__token", "label")
    assert {(str(rater), str(item)): label for rater, item, label in stored} == acknowledged
    raters = defaultdict(set)
    for item, rater in Rating.objects.counted().values_list("item", "rater"):
        raters[item].add(rater)
    assert [len(raters[item.pk]) for item in batch.items.all()] == [5] * ITEMS
    assert (len(stored), Hold.objects.count()) == (5 * ITEMS, 0)
    assert Rater.objects.count() == RATERS
