import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("studies", "0001_initial"),
        ("surveys", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batches",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="bookmark",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bookmarks",
                to="annotation.batch",
            ),
        ),
        migrations.AddField(
            model_name="goldset",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="gold_sets",
                to="annotation.batch",
            ),
        ),
        migrations.AddField(
            model_name="goldset",
            name="created_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="goldset",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="gold_sets",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="golditem",
            name="gold_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotation.goldset",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotation.batch",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="sentence",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="item",
                to="surveys.sentence",
            ),
        ),
        migrations.AddField(
            model_name="hold",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="holds",
                to="annotation.item",
            ),
        ),
        migrations.AddField(
            model_name="golditem",
            name="item",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="gold_items",
                to="annotation.item",
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="invitation",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="raters",
                to="annotation.invitation",
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="raters",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="raters",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="hold",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="holds",
                to="annotation.rater",
            ),
        ),
        migrations.AddField(
            model_name="bookmark",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bookmarks",
                to="annotation.rater",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings",
                to="annotation.item",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings",
                to="annotation.rater",
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="ruling",
            name="item",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ruling",
                to="annotation.item",
            ),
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
