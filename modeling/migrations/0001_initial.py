import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("budget", models.DecimalField(decimal_places=6, max_digits=15)),
                ("currency", models.CharField(max_length=10)),
                (
                    "committed",
                    models.BigIntegerField(
                        default=0, help_text="Spent or reserved, in billionths."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="accounts",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Classifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "earlier_pack",
                    models.JSONField(
                        blank=True,
                        help_text="Filled in just before the study's pack changes.",
                        null=True,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("recipe", models.CharField(max_length=40)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("plan", models.JSONField(default=dict, help_text="What was asked for.")),
                (
                    "split",
                    models.JSONField(
                        default=dict, help_text="The ids of the training and test split."
                    ),
                ),
                ("imported", models.BooleanField(default=False)),
                (
                    "description",
                    models.JSONField(default=dict, help_text="The manifest, with all figures."),
                ),
                (
                    "predictions",
                    models.JSONField(
                        default=dict,
                        help_text="Held-out probabilities, in the order of the split's ids.",
                    ),
                ),
                ("weights", models.FileField(blank=True, upload_to="classifiers")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "gold_set",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="classifiers",
                        to="annotation.goldset",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifiers",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Labelling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("header", models.JSONField()),
                ("rows", models.JSONField()),
                ("text_column", models.PositiveSmallIntegerField(default=0)),
                (
                    "subjects",
                    models.JSONField(
                        default=list, help_text="Masked besides the classifier's own."
                    ),
                ),
                ("probabilities", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "classifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labellings",
                        to="modeling.classifier",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RemoteCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(help_text="A hash of what was asked.", max_length=64)),
                (
                    "amount",
                    models.BigIntegerField(
                        help_text="The cost, or until then its ceiling, in billionths."
                    ),
                ),
                ("answered", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                ("finish_reason", models.CharField(blank=True, max_length=40)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="As the server names it.", max_length=200
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="modeling.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TriggerSearch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "generator",
                    models.JSONField(help_text="The model, with its revision once it was loaded."),
                ),
                ("settings", models.JSONField()),
                (
                    "source",
                    models.CharField(
                        help_text="Where the targets come from, in words.", max_length=400
                    ),
                ),
                (
                    "targets",
                    models.JSONField(help_text="The search part and the held-out part, frozen."),
                ),
                (
                    "state",
                    models.JSONField(
                        default=dict, help_text="The checkpoint, curve and candidates."
                    ),
                ),
                (
                    "details",
                    models.JSONField(
                        default=dict, help_text="Device, precision and path of the run."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "gold_set",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="trigger_searches",
                        to="annotation.goldset",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trigger_searches",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "trigger searches",
            },
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(
                models.F("study"), models.F("name"), name="one_account_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="remotecall",
            index=models.Index(fields=["account", "key"], name="modeling_re_account_002809_idx"),
        ),
    ]
