"""The researcher's routes from batch to gold set."""

from django.urls import path

from annotation.views import adjudication, agreement, batches, downloads, gold_sets, uploads

STUDY = "studies/<slug:study>/"
BATCH = f"{STUDY}batches/<int:batch>/"
RULING = f"{STUDY}items/<int:item>/ruling/"
GOLD_SET = f"{STUDY}gold-sets/<int:gold_set>/"
urlpatterns = [
    path(f"{STUDY}batches/", batches.batch_list, name="batches"),
    path(f"{STUDY}batches/import/", uploads.upload, name="upload"),
    path(BATCH, batches.batch_page, name="batch"),
    path(f"{BATCH}export/", downloads.ratings, name="ratings-file"),
    path(f"{BATCH}agreement/", agreement.agreement_page, name="agreement"),
    path(f"{BATCH}adjudication/", adjudication.queue, name="adjudication"),
    path(f"{BATCH}freeze/", gold_sets.freeze, name="freeze"),
    path(RULING, adjudication.give_ruling, name="rule"),
    path(f"{RULING}withdraw/", adjudication.take_back_ruling, name="withdraw-ruling"),
    path(f"{STUDY}gold-sets/", gold_sets.gold_set_list, name="gold-sets"),
    path(GOLD_SET, gold_sets.gold_set_page, name="gold-set"),
    path(f"{GOLD_SET}export/", downloads.gold, name="gold-file"),
    path(f"{GOLD_SET}datasheet/", downloads.datasheet, name="datasheet"),
    path(f"{GOLD_SET}dataset/", downloads.dataset, name="dataset"),
]
