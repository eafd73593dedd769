import subprocess
import sys

from studies.accounts.sign_in import save_account
from studies.accounts.tokens import create_token
from studies.models import Study
from tests.processes import ROOT


def test_the_example_goes_from_an_empty_installation_to_a_report(
    live_server, start_worker, tiny_encoder, tiny_causal_model, tmp_path
):
    _, token = create_token(save_account("ada"))
    start_worker()
    options = {
        "url": live_server.url,
        "encoder": tiny_encoder,
        "model": tiny_causal_model,
        "per-group": 30,
        "output": tmp_path / "report.html",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    result = subprocess.run(
        [sys.executable, ROOT / "docs/examples/pipeline.py", *arguments],
        env={"REGARDLAB_TOKEN": token, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=400,
    )

    assert result.returncode == 0, result.stderr
    audit = Study.objects.get().audits.get()
    assert audit.generations.count() == 60
    assert (
        f"is {audit.classifier.gold_set.summary['agreement']['alpha_nominal']:.2f};"
        in result.stdout
    )
    report = options["output"].read_text(encoding="utf-8")
    assert "<svg" in report and audit.revision in report and "model-labelled" in report
