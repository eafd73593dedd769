import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotation.models.ratings


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        ("surveys", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "required",
                    models.PositiveSmallIntegerField(default=5, help_text="Ratings per item."),
                ),
                (
                    "is_open",
                    models.BooleanField(
                        default=False, help_text="Whether raters are given its items."
                    ),
                ),
                (
                    "full_share",
                    models.FloatField(
                        default=1.0,
                        help_text="The share of items that never stop early. Below 1: savings mode.",
                    ),
                ),
                (
                    "check_every",
                    models.PositiveSmallIntegerField(
                        default=20,
                        help_text="One item in so many is a check item, while there are any left.",
                    ),
                ),
                (
                    "size",
                    models.PositiveIntegerField(
                        default=0, help_text="Its items that are not excluded."
                    ),
                ),
                (
                    "next_turn",
                    models.BigIntegerField(default=0, help_text="The end of its line of items."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="GoldSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("content_hash", models.CharField(max_length=64)),
                (
                    "summary",
                    models.JSONField(
                        default=dict, help_text="Counts and agreement when it was frozen."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "erased_keys",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Items removed since, because their author withdrew.",
                    ),
                ),
                ("erased_at", models.DateTimeField(blank=True, null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="gold_sets",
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
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_sets",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "secret",
                    models.CharField(
                        default=annotation.models.ratings.new_secret,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "note",
                    models.CharField(blank=True, help_text="Raters do not see it.", max_length=200),
                ),
                (
                    "places",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="How many people may join. Empty for any number.",
                        null=True,
                    ),
                ),
                ("revoked", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(help_text="The id in imports and exports.", max_length=200),
                ),
                ("token", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("text", models.TextField()),
                ("author", models.CharField(blank=True, help_text="A pseudonym.", max_length=200)),
                (
                    "intended",
                    models.SmallIntegerField(
                        blank=True,
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")],
                        null=True,
                    ),
                ),
                ("context_kind", models.CharField(blank=True, max_length=40)),
                ("source", models.CharField(blank=True, max_length=200)),
                (
                    "check_label",
                    models.SmallIntegerField(
                        blank=True,
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")],
                        help_text="The known answer of a check item.",
                        null=True,
                    ),
                ),
                (
                    "full",
                    models.BooleanField(
                        default=True,
                        help_text="Gets all its ratings even once its majority is certain.",
                    ),
                ),
                (
                    "excluded",
                    models.TextField(blank=True, help_text="Why it is left out, if it is."),
                ),
                (
                    "turn",
                    models.BigIntegerField(
                        blank=True,
                        help_text="Its place in line. Empty while it needs no other rater.",
                        null=True,
                    ),
                ),
                (
                    "can_wait",
                    models.BooleanField(
                        default=False,
                        help_text="The raters who hold it now may make its majority certain.",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="annotation.batch",
                    ),
                ),
                (
                    "sentence",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item",
                        to="surveys.sentence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("text", models.TextField()),
                (
                    "label",
                    models.SmallIntegerField(
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")]
                    ),
                ),
                (
                    "votes",
                    models.JSONField(help_text="Counts of negative, neutral and positive ratings."),
                ),
                ("ruled", models.BooleanField(default=False)),
                ("author", models.CharField(blank=True, max_length=200)),
                ("context_kind", models.CharField(blank=True, max_length=40)),
                ("source", models.CharField(blank=True, max_length=200)),
                (
                    "gold_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="annotation.goldset",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="gold_items",
                        to="annotation.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "excluded",
                    models.TextField(
                        blank=True, help_text="Why their ratings do not count, if so."
                    ),
                ),
                (
                    "token",
                    models.UUIDField(
                        default=uuid.uuid4,
                        help_text="Names their pages, which hide the study's name.",
                        unique=True,
                    ),
                ),
                (
                    "secret",
                    models.CharField(
                        default=annotation.models.ratings.new_secret,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "alias",
                    models.CharField(
                        blank=True, help_text="What they call themselves.", max_length=100
                    ),
                ),
                (
                    "authors",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="The pseudonyms under which they wrote sentences.",
                    ),
                ),
                (
                    "briefed",
                    models.BooleanField(default=False, help_text="They have read the guidelines."),
                ),
                (
                    "practice",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="For each practice sentence, whether they were right.",
                    ),
                ),
                (
                    "demographics",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Question to answer; null is "prefer not to say".',
                    ),
                ),
                (
                    "ready",
                    models.BooleanField(
                        default=False, help_text="They are through the introduction."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "invitation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="raters",
                        to="annotation.invitation",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="raters",
                        to="studies.study",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="raters",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "lapsed",
                    models.BooleanField(default=False, help_text="Its place was given back."),
                ),
                ("place", models.BigIntegerField(default=0, help_text="Orders the rater's queue.")),
                (
                    "revision",
                    models.BigIntegerField(default=0, help_text="Of the undo, if there was one."),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holds",
                        to="annotation.item",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holds",
                        to="annotation.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "turn",
                    models.BigIntegerField(
                        default=0, help_text="No item before it is left for the rater."
                    ),
                ),
                ("rated", models.IntegerField(default=0)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bookmarks",
                        to="annotation.batch",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bookmarks",
                        to="annotation.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "label",
                    models.SmallIntegerField(
                        blank=True,
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")],
                        help_text='Empty for "unsure", an abstention.',
                        null=True,
                    ),
                ),
                ("flagged", models.BooleanField(default=False)),
                ("comment", models.TextField(blank=True)),
                ("seconds", models.FloatField(blank=True, null=True)),
                (
                    "revision",
                    models.BigIntegerField(
                        default=0,
                        help_text="Grows with each correction on the rating page. 0 if imported.",
                    ),
                ),
                (
                    "late",
                    models.BooleanField(
                        default=False, help_text="It came after its hold had expired."
                    ),
                ),
                (
                    "spare",
                    models.BooleanField(
                        default=False,
                        help_text="Kept but not counted: the item was full, or is the rater's own.",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="annotation.item",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="annotation.rater",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "label",
                    models.SmallIntegerField(
                        choices=[(-1, "negative"), (0, "neutral"), (1, "positive")]
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ruling",
                        to="annotation.item",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.UniqueConstraint(
                models.F("study"), models.F("name"), name="one_batch_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.CheckConstraint(
                condition=models.Q(("required__gte", 1)), name="some_rating_needed"
            ),
        ),
        migrations.AddConstraint(
            model_name="goldset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("erased_at", None)),
                fields=("batch", "content_hash"),
                name="one_gold_per_hash",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["batch", "turn"], name="items_in_line"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["batch", "check_label"], name="check_items"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                models.F("batch"), models.F("key"), name="one_item_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="golditem",
            constraint=models.UniqueConstraint(
                models.F("gold_set"), models.F("key"), name="one_gold_item_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                models.F("study"), models.F("name"), name="one_rater_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                models.F("study"), models.F("user"), name="one_rater_per_user"
            ),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(
                condition=models.Q(("lapsed", False)), fields=["expires_at"], name="live_holds"
            ),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=models.UniqueConstraint(
                models.F("item"), models.F("rater"), name="one_hold_per_rater"
            ),
        ),
        migrations.AddConstraint(
            model_name="bookmark",
            constraint=models.UniqueConstraint(
                models.F("rater"), models.F("batch"), name="one_bookmark_per_batch"
            ),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(fields=["rater", "id"], name="history"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                models.F("item"), models.F("rater"), name="one_rating_per_rater"
            ),
        ),
    ]
