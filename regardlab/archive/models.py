"""An archive that waits to be downloaded, and the record of one that was imported."""

from django.db import models

from studies.models import Job, Study


class Export(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="exports")
    identities = models.BooleanField(default=False, help_text="It is not pseudonymised.")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    file = models.FileField(upload_to="archives", blank=True)
    size = models.PositiveBigIntegerField(null=True, blank=True)
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("identities", "study", name="one_export_per_kind")]

    def __str__(self) -> str:
        return "Archive with identities" if self.identities else "Pseudonymised archive"

    @property
    def file_name(self) -> str:
        return f"{self.study.slug}{'-with-identities' * self.identities}.zip"


class Arrival(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="arrival")
    fingerprint = models.CharField(max_length=64, db_index=True, help_text="Of the archive.")
    pseudonymised = models.BooleanField()
    batch_figures = models.JSONField(default=dict, help_text="As archived, by the batch's number.")
    absent_models = models.JSONField(default=list, help_text="Local ones that did not come along.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    report = models.JSONField(null=True, blank=True, help_text="What recomputing found.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Import of archive {self.fingerprint[:12]}"
