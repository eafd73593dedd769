import errno
import os
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

from modeling.hub import needed_files, resolve_model
from studies.core.errors import InputError

COMMIT = "a" * 40


@pytest.fixture
def offline_cache(tmp_path, monkeypatch):
    """The snapshot folder of `lab/model`, with no way to the Hub."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    snapshot = tmp_path / "models--lab--model" / "snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (snapshot.parents[1] / "refs").mkdir()
    (snapshot.parents[1] / "refs" / "main").write_text(COMMIT)
    (snapshot / "config.json").write_text("{}")
    (snapshot / "model.safetensors").write_text("weights")
    return snapshot


def test_only_settings_and_one_copy_of_the_weights_are_needed():
    needed = ["1_Pooling/config.json", "2_Dense/pytorch_model.bin", "config.json", "merges.txt"]
    needed.append("model.safetensors")
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/config.json", "own.py", "training_args.bin"]
    assert needed_files(others + needed) == needed


@pytest.mark.parametrize("revision", ["", "main", COMMIT])
def test_offline_the_cached_revision_is_used(offline_cache, revision):
    pinned = resolve_model("lab/model", revision)
    assert (pinned.revision, pinned.folder) == (COMMIT, offline_cache)


def test_another_revision_or_half_a_download_is_not_passed_off_as_the_model(offline_cache):
    with pytest.raises(InputError, match="could not be reached"):
        resolve_model("lab/model", "b" * 40)
    (offline_cache / "model.safetensors").unlink()
    with pytest.raises(InputError, match="could not be reached"):
        resolve_model("lab/model")


@pytest.mark.parametrize(("status", "advice"), [(404, "Check the name"), (403, "HF_TOKEN")])
def test_a_refused_download_says_what_to_do(offline_cache, monkeypatch, status, advice):
    def refuse(*arguments, **options):
        error = OSError()
        error.response = SimpleNamespace(status_code=status)
        raise error

    monkeypatch.setattr(huggingface_hub, "model_info", refuse)
    with pytest.raises(InputError, match=f"lab/other.*{advice}"):
        resolve_model("lab/other")


def test_a_changed_folder_is_another_revision(tiny_causal_model, tmp_path):
    folder = shutil.copytree(tiny_causal_model, tmp_path / "copy")
    revision = resolve_model(str(tiny_causal_model)).revision
    assert resolve_model(str(folder), revision).folder == folder
    (folder / "model.safetensors").write_text("retrained")
    with pytest.raises(InputError, match=f"not {revision}"):
        resolve_model(str(folder), revision)


@pytest.mark.parametrize("name", ["", "./missing", "a b", "a/b/c", "a\x00", "x" * 5000, "~nobody1"])
def test_what_is_neither_folder_nor_name_is_refused(offline_cache, name):
    with pytest.raises(InputError, match="neither a folder nor a model name"):
        resolve_model(name)


def test_a_download_that_fills_the_disk_says_so(offline_cache, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    info = SimpleNamespace(sha="b" * 40, siblings=[SimpleNamespace(rfilename="model.safetensors")])
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *arguments, **options: info)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", fill)
    with pytest.raises(InputError, match="cache is full"):
        resolve_model("lab/other")


def test_a_revision_is_never_read_as_a_path(offline_cache, tmp_path):
    (tmp_path / "note").write_text(COMMIT)
    for revision in (str(tmp_path / "note"), "../../note"):
        with pytest.raises(InputError, match="is no commit, branch or tag"):
            resolve_model("lab/model", revision)


def test_the_revision_of_a_folder_is_what_saved_results_hold(offline_cache):
    """SHA-256 over each file's name and SHA-256, in the order of the names."""
    assert resolve_model(str(offline_cache)).revision == "sha256:a15eecc12dba289ba3ca14aad2412f73"
