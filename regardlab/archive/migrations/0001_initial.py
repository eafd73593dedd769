import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(db_index=True, help_text="Of the archive.", max_length=64),
                ),
                ("pseudonymised", models.BooleanField()),
                (
                    "batch_figures",
                    models.JSONField(default=dict, help_text="As archived, by the batch's number."),
                ),
                (
                    "absent_models",
                    models.JSONField(default=list, help_text="Local ones that did not come along."),
                ),
                (
                    "report",
                    models.JSONField(blank=True, help_text="What recomputing found.", null=True),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="arrival",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "identities",
                    models.BooleanField(default=False, help_text="It is not pseudonymised."),
                ),
                ("file", models.FileField(blank=True, upload_to="archives")),
                ("size", models.PositiveBigIntegerField(blank=True, null=True)),
                ("notes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("identities"), models.F("study"), name="one_export_per_kind"
                    )
                ],
            },
        ),
    ]
