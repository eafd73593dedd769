"""Label Studio as its own command starts it, and its labelling page as an HTTP client."""

import os
import secrets
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx

from benchmarks.installation import kill
from benchmarks.servers import free_port, is_listening, wait_until

VERSION = "1.23.2"
NO_OUTBOUND_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
LABEL_CONFIG = """<View>
  <Text name="text" value="$text"/>
  <Choices name="regard" toName="text">
    <Choice value="negative"/><Choice value="neutral"/><Choice value="positive"/>
  </Choices>
</View>"""


def install() -> Path:
    """Into a virtual environment of its own in the cache folder, unless it is there already."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "regardlab" / f"label-studio-{VERSION}"
    if not (folder / "complete").exists():
        print(f"Installing Label Studio {VERSION} into {folder}", file=sys.stderr, flush=True)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        pip = [str(folder / "bin" / "pip"), "install", "--quiet", f"label-studio=={VERSION}"]
        if subprocess.run(pip, stdout=sys.stderr).returncode:
            raise SystemExit("Label Studio could not be installed. Name one with --label-studio.")
        (folder / "complete").touch()
    return folder


@contextmanager
def serve(environment: Path) -> Iterator[str]:
    """Yields the address of an empty Label Studio from this virtual environment."""
    program, port = environment.resolve() / "bin" / "label-studio", free_port()
    if not program.exists():
        raise SystemExit(f"{program} does not exist. Name a virtual environment that has it.")
    with tempfile.TemporaryDirectory(prefix="regardlab-benchmark-") as home:
        log = Path(home) / "server.log"
        address = ["--internal-host", "127.0.0.1", "--port", str(port)]
        with log.open("wb") as output:
            # It inherits no variable, since it would read our DJANGO_SETTINGS_MODULE and others.
            server = subprocess.Popen(
                [program, "start", "--no-browser", "--data-dir", home, *address],
                env={"HOME": home, "PATH": os.defpath, **NO_OUTBOUND_CALLS},
                cwd=home,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port), 600)
            if server.poll() is not None:
                raise SystemExit(f"Label Studio did not start:\n{log.read_text()[-2000:]}")
            yield f"http://127.0.0.1:{port}"
        finally:
            kill(server)


class Account:
    """Signs up on the sign-up page, and is then known by the session's cookie."""

    def __init__(self, url: str, name: str) -> None:
        self.client = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self.client.get("/user/signup/").raise_for_status()
        form = {
            "email": f"{name}@example.org",
            "password": secrets.token_urlsafe(),
            "csrfmiddlewaretoken": self.client.cookies["csrftoken"],
        }
        self.client.post("/user/signup/", data=form)
        self.id = self.get("/api/current-user/whoami")["id"]

    def get(self, path: str) -> Any:
        return self.client.get(path).raise_for_status().json()

    def post(self, path: str, body: Any) -> Any:
        return self.client.post(path, json=body).raise_for_status().json()


class Project:
    def __init__(self, url: str, texts: Sequence[str], required: int) -> None:
        self.url, self.owner = url, Account(url, f"owner-{secrets.token_hex(4)}")
        rules = {"title": "Items", "label_config": LABEL_CONFIG, "maximum_annotations": required}
        self.id = self.owner.post("/api/projects/", rules)["id"]
        self.owner.post(f"/api/projects/{self.id}/import", [{"text": text} for text in texts])

    def stored(self) -> list[tuple[str, str, str]]:
        """The rater, text and label of each annotation."""
        return [
            (str(each["completed_by"]), task["data"]["text"], result["value"]["choices"][0])
            for task in self.owner.get(f"/api/projects/{self.id}/export?exportType=JSON")
            for each in task["annotations"]
            for result in each["result"]
        ]


class Annotator:
    """Makes the two requests that "Label All Tasks" cannot do without, and saves no draft."""

    def __init__(self, project: Project) -> None:
        self.project = project.id
        self.account = Account(project.url, f"rater-{secrets.token_hex(4)}")
        self.name, self.client = str(self.account.id), self.account.client
        self._fetch_next()

    def rate(self, word: str) -> str:
        """Labels the task that it has, fetches the next, and returns the labelled text."""
        task = self.task
        choice = {"from_name": "regard", "to_name": "text", "type": "choices", "origin": "manual"}
        annotation = {
            "result": [{"id": secrets.token_hex(5), "value": {"choices": [word]}, **choice}],
            "lead_time": 2.5,
            "started_at": datetime.now(UTC).isoformat(),
            "draft_id": 0,
            "unique_id": task["unique_lock_id"],
        }
        self.account.post(f"/api/tasks/{task['id']}/annotations?project={self.project}", annotation)
        self._fetch_next()
        return task["data"]["text"]

    def _fetch_next(self) -> None:
        self.task = self.account.post(f"/api/dm/actions?id=next_task&project={self.project}", {})
