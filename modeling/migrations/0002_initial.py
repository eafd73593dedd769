import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0002_initial"),
        ("modeling", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="accounts",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="classifier",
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
            model_name="classifier",
            name="gold_set",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="classifiers",
                to="annotation.goldset",
            ),
        ),
        migrations.AddField(
            model_name="classifier",
            name="job",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="studies.job",
            ),
        ),
        migrations.AddField(
            model_name="classifier",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="classifiers",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="labelling",
            name="classifier",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="labellings",
                to="modeling.classifier",
            ),
        ),
        migrations.AddField(
            model_name="labelling",
            name="job",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="studies.job",
            ),
        ),
        migrations.AddField(
            model_name="remotecall",
            name="account",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="calls",
                to="modeling.account",
            ),
        ),
        migrations.AddField(
            model_name="triggersearch",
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
            model_name="triggersearch",
            name="gold_set",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="trigger_searches",
                to="annotation.goldset",
            ),
        ),
        migrations.AddField(
            model_name="triggersearch",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="studies.job"
            ),
        ),
        migrations.AddField(
            model_name="triggersearch",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trigger_searches",
                to="studies.study",
            ),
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
