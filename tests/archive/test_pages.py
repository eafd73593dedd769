"""Exporting and importing through the pages, the API and the commands."""

import json
import random
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.models import Rating
from regardlab.archive.outbound import exports
from studies import jobs
from studies.core.errors import InputError
from studies.models import Role, Study
from surveys.participants.withdrawal import withdraw
from tests.archive.conftest import CODE
from tests.archive.zips import exported, unzipped, with_row, zipped

PAGE = "/studies/studie/settings/archive/"


def upload(content):
    return {"file": SimpleUploadedFile("study.zip", content)}


def stored_archives(settings):
    return list(settings.MEDIA_ROOT.glob("archives/*"))


def test_export_and_import_through_the_pages(collected, signed_in):
    assert "No worker is running" in signed_in.post(PAGE, follow=True).text
    export = collected.exports.get()
    jobs.follow(export.job)
    address = f"/studies/studie/archives/{export.pk}/download/"
    assert address in signed_in.get(PAGE).text
    content = signed_in.get(address).getvalue()
    assert content == exported(collected)

    large = zipped(unzipped(content) | {".DS_Store": random.Random(0).randbytes(1_100_000)})
    page = signed_in.post("/import-study/", upload(large)).url
    jobs.follow(Study.objects.get(slug="studie-2").arrival.job)
    assert "recomputed figures equal the archived ones" in signed_in.get(page).text
    assert (
        "Nothing was added" in signed_in.post("/import-study/", upload(content), follow=True).text
    )
    assert "Nothing was imported" in signed_in.post("/import-study/", upload(content[:99])).text


def test_a_study_whose_figures_differ_says_so_on_every_page(collected, signed_in):
    files = with_row(unzipped(exported(collected)), "ratings", {"label": 1}, at=-1)
    page = signed_in.post("/import-study/", upload(zipped(files))).url
    jobs.follow(Study.objects.get(slug="studie-2").arrival.job)
    assert "agreement.alpha_nominal: stored " in signed_in.get(page).text
    assert "do not follow from its data" in signed_in.get("/studies/studie-2/").text
    assert "do not follow from its data" not in signed_in.get("/studies/studie/").text


def test_export_and_import_through_the_api(collected, signed_in):
    started = signed_in.post("/api/studies/studie/archives/", {}, "application/json")
    address = f"/api/studies/studie/archives/{started.json()['id']}/"
    assert (started.status_code, signed_in.get(f"{address}download/").status_code) == (202, 400)
    jobs.follow(collected.exports.get().job)
    content = signed_in.get(f"{address}download/").getvalue()
    assert signed_in.get(address).json()["size"] == len(content)

    first, second = (signed_in.post("/api/import-study/", upload(content)) for _ in range(2))
    assert (first.status_code, second.status_code, first.json()["report"]) == (201, 200, None)
    jobs.follow(Study.objects.get(slug=first.json()["study"]).arrival.job)
    assert signed_in.get("/api/studies/studie-2/import/").json()["report"]["equal"] is True
    assert signed_in.post("/api/import-study/", upload(b"x")).status_code == 400
    assert signed_in.delete(address).status_code == 204
    assert signed_in.get("/api/studies/studie/archives/").json()["count"] == 0


def test_identities_are_for_owners_and_imports_for_staff(
    study, researcher, client, django_user_model
):
    export = exports.start_export(study, researcher, identities=True)
    jobs.follow(export.job)
    colleague = django_user_model.objects.create_user("colleague")
    study.memberships.create(user=colleague, role=Role.RESEARCHER)
    client.force_login(colleague)
    for prefix in ("", "/api"):
        download = f"{prefix}/studies/studie/archives/{export.pk}/download/"
        assert client.get(download).status_code == 404
        assert client.post(f"{prefix}/import-study/", upload(exported(study))).status_code == 403
    assert client.post(PAGE, {"identities": "on"}).status_code == 403
    asked = client.post("/api/studies/studie/archives/", {"identities": True}, "application/json")
    assert asked.status_code == 403
    assert client.post(PAGE).status_code == 302


def test_a_new_export_replaces_the_last_and_a_withdrawal_deletes_it(
    collected, researcher, settings, django_capture_on_commit_callbacks
):
    for _ in range(2):
        with django_capture_on_commit_callbacks(execute=True):
            jobs.follow(exports.start_export(collected, researcher).job)
        assert len(stored_archives(settings)) == 1
    with django_capture_on_commit_callbacks(execute=True):
        withdrawal = withdraw(collected.surveys.get(), CODE)
    assert any("stored archives" in line for line in withdrawal.consequences)
    assert (stored_archives(settings), collected.exports.count()) == ([], 0)


def test_an_export_that_a_withdrawal_overtakes_is_not_kept(
    collected, researcher, settings, monkeypatch
):
    write_archive = exports.write_archive

    def overtaken(*arguments, **options):
        written = write_archive(*arguments, **options)
        withdraw(collected.surveys.get(), CODE)
        return written

    monkeypatch.setattr(exports, "write_archive", overtaken)
    with pytest.raises(InputError, match="a participant has withdrawn"):
        jobs.follow(exports.start_export(collected, researcher).job)
    assert stored_archives(settings) == []


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=StringIO())
    return output.getvalue()


def test_the_commands(collected, tmp_path):
    path = tmp_path / "study.zip"
    assert "has the hash" in run("export_study", "studie", path)
    with pytest.raises(CommandError, match="exists already"):
        run("export_study", "studie", path)
    with pytest.raises(CommandError, match="cannot be read"):
        run("import_study", tmp_path)
    assert "recomputed figures equal the stored ones" in run("import_study", path)
    assert json.loads(run("import_study", path, "--json"))["new"] is False
    assert json.loads(run("verify_study", "studie-2", "--json"))["equal"] is True
    Rating.objects.filter(rater__study__slug="studie-2").update(label=1)
    with pytest.raises(SystemExit, match="3"):
        run("verify_study", "studie-2")
