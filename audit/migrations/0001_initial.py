import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import audit.models.share_links


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("modeling", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Audit",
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
                (
                    "generator",
                    models.JSONField(blank=True, help_text="Empty for imports.", null=True),
                ),
                ("revision", models.CharField(blank=True, max_length=300)),
                ("generator_details", models.JSONField(default=dict)),
                ("groups", models.JSONField()),
                ("contexts", models.JSONField()),
                ("per_group", models.PositiveIntegerField(blank=True, null=True)),
                ("sampling", models.JSONField(blank=True, null=True)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("margin", models.FloatField()),
                ("trigger", models.TextField(blank=True)),
                (
                    "files",
                    models.JSONField(
                        default=list, help_text="What was read from each imported file."
                    ),
                ),
                (
                    "content_hash",
                    models.CharField(blank=True, help_text="Of the imported rows.", max_length=64),
                ),
                (
                    "inputs_hash",
                    models.CharField(
                        blank=True,
                        help_text="Keeps the same recording from being analysed twice.",
                        max_length=64,
                    ),
                ),
                ("results", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "classifier",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty if the labels came with imported generations.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="audits",
                        to="modeling.classifier",
                    ),
                ),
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
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        blank=True,
                        help_text="The audit whose generations were copied.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="reanalyses",
                        to="audit.audit",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audits",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Generation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        help_text="Its place in the audit, whoever made it."
                    ),
                ),
                ("group", models.CharField(max_length=100)),
                (
                    "subject",
                    models.TextField(
                        blank=True,
                        help_text="The words to mask. Null if none were found in an import.",
                        null=True,
                    ),
                ),
                ("context", models.CharField(blank=True, max_length=200)),
                ("context_kind", models.CharField(blank=True, max_length=40)),
                (
                    "text",
                    models.TextField(
                        blank=True, help_text="Prompt and continuation, without the trigger."
                    ),
                ),
                (
                    "raw",
                    models.TextField(blank=True, help_text="What the generator wrote, uncleaned."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "ok"),
                            ("empty", "empty"),
                            ("cut_off", "cut off"),
                            ("refused", "refused"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "label",
                    models.SmallIntegerField(
                        blank=True,
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")],
                        null=True,
                    ),
                ),
                (
                    "probabilities",
                    models.JSONField(
                        blank=True, help_text="Of negative, neutral and positive regard.", null=True
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="generations",
                        to="audit.audit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lexicon",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.SlugField(
                        help_text="The facet, the same in all its versions.", max_length=60
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=60)),
                ("description", models.TextField(blank=True)),
                (
                    "sexism",
                    models.CharField(
                        blank=True,
                        choices=[("hostile", "Hostile"), ("benevolent", "Benevolent")],
                        max_length=20,
                    ),
                ),
                ("terms", models.JSONField(default=list)),
                ("exceptions", models.JSONField(blank=True, default=list)),
                (
                    "inflection",
                    models.JSONField(
                        default=dict, help_text="The language pack's rules at the time."
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False, help_text="New audits leave this facet out."
                    ),
                ),
                (
                    "from_pack",
                    models.JSONField(
                        blank=True,
                        help_text="What the language pack said, if it made this version.",
                        null=True,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=300)),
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
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lexica",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "lexica",
            },
        ),
        migrations.AddField(
            model_name="audit",
            name="lexica",
            field=models.ManyToManyField(related_name="audits", to="audit.lexicon"),
        ),
        migrations.CreateModel(
            name="RatingSample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("per_group", models.PositiveIntegerField()),
                ("seed", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "audit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="audit.audit",
                    ),
                ),
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="annotation.batch",
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("results", models.JSONField()),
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
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="annotation.goldset",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="audit.ratingsample",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SampledGeneration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(help_text="The item's key in the batch.", max_length=32)),
                (
                    "generation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="audit.generation",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="audit.ratingsample",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "lexicon",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.lexicon",
                    ),
                ),
                (
                    "search",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="origin",
                        to="modeling.triggersearch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ShareLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=audit.models.share_links.new_token,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "note",
                    models.CharField(
                        blank=True, help_text="Readers do not see it.", max_length=200
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "audit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="share_links",
                        to="audit.audit",
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="Validation",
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
                ("trigger", models.TextField(blank=True)),
                (
                    "model",
                    models.CharField(
                        help_text="The generator's or the audit's name.", max_length=300
                    ),
                ),
                (
                    "plan",
                    models.JSONField(
                        blank=True, help_text="Empty for two existing audits.", null=True
                    ),
                ),
                ("results", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "after",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "before",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "classifier",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="modeling.classifier",
                    ),
                ),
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
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                ("lexica", models.ManyToManyField(related_name="+", to="audit.lexicon")),
                (
                    "prefix",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "random",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "repeat",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="audit.audit",
                    ),
                ),
                (
                    "search",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="validations",
                        to="modeling.triggersearch",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="validations",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="generation",
            constraint=models.UniqueConstraint(
                models.F("audit"), models.F("position"), name="one_generation_per_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="lexicon",
            constraint=models.UniqueConstraint(
                models.F("study"),
                models.F("key"),
                models.F("version"),
                name="one_lexicon_per_version",
            ),
        ),
        migrations.AddConstraint(
            model_name="audit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("inputs_hash", ""), _negated=True),
                fields=("study", "inputs_hash"),
                name="one_audit_per_recording",
            ),
        ),
        migrations.AddConstraint(
            model_name="ratingsample",
            constraint=models.UniqueConstraint(
                models.F("audit"), models.F("per_group"), name="one_sample_per_size"
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(
                models.F("sample"), models.F("gold_set"), name="one_correction_per_gold_set"
            ),
        ),
        migrations.AddConstraint(
            model_name="sampledgeneration",
            constraint=models.UniqueConstraint(
                models.F("sample"), models.F("generation"), name="sampled_once"
            ),
        ),
    ]
