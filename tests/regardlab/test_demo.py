import json
import os
import subprocess

import httpx

from tests.forks import PYTHON
from tests.processes import ROOT


def test_the_demo_runs_the_example_and_its_links_work_on_a_second_start_too(tiny_encoder, tmp_path):
    home = {"DJANGO_SETTINGS_MODULE": "regardlab.settings", "REGARDLAB_HOME": str(tmp_path)}
    command = [PYTHON, "-m", "regardlab", "demo", "--json", "--port", "0"]
    command += ["--encoder", str(tiny_encoder)]
    first = subprocess.run(
        [*command, "--exit"], cwd=ROOT, env=os.environ | home, capture_output=True, text=True
    )
    assert first.returncode == 0, first.stderr
    assert "Training Example classifier" in first.stderr

    with subprocess.Popen(command, cwd=ROOT, env=os.environ | home, stdout=-1, text=True) as demo:
        try:
            links = json.loads("".join(iter(demo.stdout.readline, "}\n")) + "}")
            pages = {name: httpx.get(link, follow_redirects=True) for name, link in links.items()}
        finally:
            demo.terminate()
    assert {page.status_code for page in pages.values()} == {200}
    assert "Findings" in pages["report"].text
    assert "1 audit finished" in pages["researcher"].text
    for name in ("researcher", "report"):
        assert "model-written and model-labelled" in pages[name].text
