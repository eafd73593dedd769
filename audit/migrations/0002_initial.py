import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("audit", "0001_initial"),
        ("modeling", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="audit",
            name="classifier",
            field=models.ForeignKey(
                blank=True,
                help_text="Empty if the labels came with imported generations.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="audits",
                to="modeling.classifier",
            ),
        ),
    ]
