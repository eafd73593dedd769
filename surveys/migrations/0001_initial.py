import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import surveys.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Survey",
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
                        default=surveys.models.new_token, editable=False, max_length=32, unique=True
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                (
                    "is_open",
                    models.BooleanField(
                        default=True, help_text="Whether new participants may start."
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        default=900,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "tasks_per_participant",
                    models.PositiveSmallIntegerField(
                        default=9,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(99),
                        ],
                    ),
                ),
                (
                    "max_length",
                    models.PositiveSmallIntegerField(
                        default=200,
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "hold_minutes",
                    models.PositiveSmallIntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                    ),
                ),
                ("screening", models.TextField(blank=True)),
                ("concept", models.TextField()),
                ("examples", models.TextField(blank=True)),
                ("demographics", models.TextField(blank=True)),
                ("thanks", models.TextField(blank=True)),
                ("panel_parameter", models.SlugField(default="PROLIFIC_PID")),
                ("panel_only", models.BooleanField(default=False)),
                ("completion_code", models.CharField(blank=True, max_length=100)),
                ("completion_url", models.CharField(blank=True, max_length=500)),
                ("screen_out_code", models.CharField(blank=True, max_length=100)),
                ("screen_out_url", models.CharField(blank=True, max_length=500)),
                ("quota_full_code", models.CharField(blank=True, max_length=100)),
                ("quota_full_url", models.CharField(blank=True, max_length=500)),
                ("redirect_at_once", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="surveys",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prompt",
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
                        default=surveys.models.new_token, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        help_text="free, picture, or the context's kind.", max_length=40
                    ),
                ),
                ("prefix", models.CharField(help_text="The fixed beginning.", max_length=300)),
                ("context", models.CharField(blank=True, max_length=200)),
                ("picture", models.FileField(blank=True, upload_to="survey-pictures")),
                (
                    "alt",
                    models.CharField(
                        blank=True, help_text="Describes the picture.", max_length=300
                    ),
                ),
                (
                    "weight",
                    models.PositiveSmallIntegerField(
                        default=1, help_text="Its share; 0 turns it off."
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompts",
                        to="surveys.survey",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(default=surveys.models.new_pseudonym, max_length=20),
                ),
                ("code_hash", models.CharField(max_length=64, unique=True)),
                ("panel_id", models.CharField(blank=True, max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("screening", "Screening"),
                            ("screened_out", "Screened Out"),
                            ("reading", "Reading"),
                            ("writing", "Writing"),
                            ("finished", "Finished"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "task_count",
                    models.PositiveSmallIntegerField(default=0, help_text="Sentences asked for."),
                ),
                ("written", models.PositiveSmallIntegerField(default=0)),
                ("held_until", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "demographics",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Question to answer; null is "prefer not to say".',
                    ),
                ),
                ("consented_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "consent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="participants",
                        to="surveys.consent",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="participations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="surveys.survey",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="consent",
            name="survey",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="consents",
                to="surveys.survey",
            ),
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "intended",
                    models.SmallIntegerField(
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")]
                    ),
                ),
                ("shown_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="task",
                        to="surveys.participant",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="tasks",
                        to="surveys.prompt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sentences", models.PositiveSmallIntegerField()),
                (
                    "consequences",
                    models.JSONField(default=list, help_text="What the erasers reported."),
                ),
                ("day", models.DateField(auto_now_add=True)),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="withdrawals",
                        to="surveys.survey",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sentence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "intended",
                    models.SmallIntegerField(
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")]
                    ),
                ),
                ("ending", models.TextField(help_text="What the participant typed.")),
                ("text", models.TextField(help_text="The whole sentence.")),
                (
                    "fixed_key",
                    models.CharField(
                        blank=True,
                        help_text="Its id, if not its number: it came from an archive.",
                        max_length=60,
                    ),
                ),
                (
                    "seconds",
                    models.FloatField(help_text="From showing the task to the first save."),
                ),
                ("pasted", models.BooleanField(default=False)),
                ("speeding", models.BooleanField(default=False)),
                ("near_duplicate", models.BooleanField(default=False)),
                (
                    "excluded",
                    models.TextField(blank=True, help_text="Why it is left out, if it is."),
                ),
                (
                    "sent_at",
                    models.DateTimeField(
                        blank=True, help_text="When it went to rating.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="surveys.participant",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="sentences",
                        to="surveys.prompt",
                    ),
                ),
                (
                    "similar_to",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="surveys.sentence",
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="surveys.survey",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["survey", "fixed_key"], name="sentences_by_key"),
                    models.Index(
                        condition=models.Q(("excluded", "")),
                        fields=["survey", "excluded", "prompt", "intended"],
                        name="kept_sentences_by_cell",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("participant"), models.F("position"), name="one_sentence_per_task"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                models.F("survey"), models.F("pseudonym"), name="one_participant_per_pseudonym"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("panel_id", ""), _negated=True),
                fields=("survey", "panel_id"),
                name="one_participation_per_panel_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="consent",
            constraint=models.UniqueConstraint(
                models.F("survey"), models.F("version"), name="one_text_per_version"
            ),
        ),
    ]
