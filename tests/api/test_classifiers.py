from django.core.files.uploadedfile import SimpleUploadedFile

from studies import jobs


def test_an_exported_and_imported_classifier_labels_sentences(api, study, classifier):
    file = SimpleUploadedFile("judge.zip", api.get(f"classifiers/{classifier.pk}/export/"))
    imported = api.upload("classifiers/import/", 202, file=file)
    assert imported["manifest"] is None
    jobs.follow(study.jobs.get(pk=imported["job"]))

    sentences = ["Die Frau galt als gemein.", "Der Mann galt als klug."]
    started = api.post(f"classifiers/{imported['id']}/classify/", 202, sentences=sentences)
    assert "not labelled yet" in api.get(f"labellings/{started['id']}/", 400)["detail"]
    jobs.follow(study.jobs.get(pk=started["job"]))
    rows = api.get(f"labellings/{started['id']}/")["results"]
    assert [row["label"] for row in rows] == ["negative", "positive"]
