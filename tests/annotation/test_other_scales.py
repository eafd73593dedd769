"""Whatever works on an object's labels takes them from its `scale`."""

import pytest
from django.urls import reverse

from annotation.datasheet.dataset import dataset_files
from annotation.gold.gold_sets import freeze_gold_set
from annotation.gold.gold_tables import export_gold, export_ratings
from annotation.imports.uploads import import_ratings
from annotation.models import Batch, GoldSet, Rating
from studies.core.scales import find_scale
from studies.models import Study
from tests.annotation.raters import client_of, new_batch, new_rater

SCALE = find_scale("none,mild,harsh,vile")
FILE = b"id,text,anna,ben,cem\n1,A.,none,none,mild\n2,B.,vile,vile,?\n3,C.,none,harsh,vile\n"


@pytest.fixture
def scaled(monkeypatch):
    def scaled():
        for model in (Study, Batch, GoldSet):
            monkeypatch.setattr(model, "scale", SCALE)

    return scaled


def test_ratings_go_from_a_file_to_a_gold_set(signed_in, study, scaled):
    scaled()
    batch = import_ratings(study, "A", [("a.csv", FILE)]).batch
    assert b"2,anna,vile,B." in export_ratings(batch, "csv")
    ruling = reverse("annotation:rule", args=[study.slug, batch.items.get(key="3").pk])
    signed_in.post(ruling, {"label": "harsh"})
    gold_set = freeze_gold_set(batch)
    assert gold_set.summary["gold"] == {"none": 1, "mild": 0, "harsh": 1, "vile": 1}
    table = export_gold(gold_set, "csv")
    assert b"label,votes_none,votes_mild,votes_harsh,votes_vile,ruled" in table
    assert b"3,C.,harsh,1,0,1,1," in table
    assert b"none, mild, harsh or vile" in dataset_files(gold_set)["README.md"]
    for route, shown in (("batch", batch), ("agreement", batch), ("gold-set", gold_set)):
        page = signed_in.get(reverse(f"annotation:{route}", args=[study.slug, shown.pk])).text
        assert "vile" in page
        assert "negative" not in page.lower()
    items = signed_in.get(f"/api/studies/{study.slug}/gold-sets/{gold_set.pk}/items/").json()
    assert [item["label"] for item in items["results"]] == ["none", "vile", "harsh"]


def test_a_rater_answers_with_the_scales_words(study, scaled):
    rater = new_rater(study)
    scaled()
    new_batch(study, 1)
    client, url = client_of(rater), reverse("annotation:api-answers", args=[rater.token])
    [card] = client.post(url, {}, "application/json").json()["queue"]
    for word, status in (("positive", 400), ("vile", 200)):
        body = {"answers": [{"id": card["id"], "revision": 1, "answer": word}]}
        assert client.post(url, body, "application/json").status_code == status
    assert Rating.objects.get().label == 3
    history = client.get(reverse("annotation:api-history", args=[rater.token])).json()
    assert history["results"][0]["answer"] == "vile"
