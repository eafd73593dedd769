from django.db import migrations, models

import audit.models.share_links


class Migration(migrations.Migration):
    initial = True

    dependencies = []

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
            ],
            options={
                "verbose_name_plural": "lexica",
            },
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
            ],
            options={
                "abstract": False,
            },
        ),
    ]
