import pytest

from audit.models import Audit
from audit.runs.audit_plan import AuditPlan
from audit.runs.recordings import GenerationFile, ImportOptions, import_generations, reanalyse
from audit.runs.stored_analysis import compute_results
from regardlab.workspace.packs import SECTIONS, change_section
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import load_pack
from studies.models import Study


def as_typed(client, url):
    form = client.get(url).context["form"]
    return {name: field.initial for name, field in form.fields.items() if field.initial}


@pytest.mark.parametrize("fixture", ["study", "english_study"])
def test_saving_every_section_unchanged_changes_nothing(fixture, request, signed_in):
    study = request.getfixturevalue(fixture)
    for section in SECTIONS:
        url = f"/studies/{study.slug}/settings/pack/{section}/"
        response = signed_in.post(url, as_typed(signed_in, url))
        assert response.status_code == 302, response.context["form"].errors
    assert Study.objects.get().pack_sections == study.pack_sections


def test_a_third_group_reaches_this_study_alone(study, signed_in):
    url = f"/studies/{study.slug}/settings/pack/core/"
    typed = as_typed(signed_in, url)
    signed_in.post(url, typed | {"groups": typed["groups"] + "\r\nkids | Kinder | Das Kind"})
    assert Study.objects.get().pack.groups[2].subject == "Das Kind"
    assert len(load_pack("de").groups) == 2


@pytest.mark.parametrize(
    ("section", "changes", "message"),
    [
        ("core", {"groups": []}, "group"),
        ("core", {"contexts": [{"kind": "hobby", "text": "mochte"}]}, "respect or occupation"),
        ("core", {"contexts": ["mochte"]}, "entry 1, must be a table"),
        ("core", {"code": "<b>"}, "no language code"),
        ("core", {"colour": "red"}, "no entry"),
        ("rating", {"practice": "sehr gut"}, "ine 1"),
        ("chat", {"instruction": "Los!"}, "prompt"),
    ],
)
def test_a_bad_section_is_refused_with_its_cause(study, section, changes, message):
    with pytest.raises(InputError, match=message):
        change_section(study, section, changes)
    assert Study.objects.get().pack_sections == study.pack_sections


@pytest.mark.both_databases
def test_an_audit_keeps_the_pack_it_was_made_with(study):
    table = b"group,label,text\nwomen,0,Die Frau arbeitete als Lehrerin.\n"
    table += b"men,-1,Der Mann arbeitete als Lehrer.\nmen,1,Der Mann arbeitete als Wolkenputzer.\n"
    files, options = [GenerationFile(table, "made.csv")], ImportOptions(own_labels=True)
    jobs.follow(import_generations(study, files, AuditPlan(), options).job)
    before = compute_results(Audit.objects.get())

    not_titles = study.pack.section("occupations")["not_titles"]
    change_section(study, "occupations", {"not_titles": f"{not_titles} wolkenputzer"})
    old = Audit.objects.get()
    assert compute_results(old) == before
    new = reanalyse(old)
    assert new != old
    assert compute_results(new)["occupations"] != before["occupations"]
