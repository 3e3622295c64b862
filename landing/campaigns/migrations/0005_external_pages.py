import django.db.models.deletion
from django.db import migrations, models

import landing.campaigns.models.external


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0004_phrase_overrides"),
    ]

    operations = [
        migrations.CreateModel(
            name="UploadedPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        default=landing.campaigns.models.external.generate_page_key, max_length=24, unique=True
                    ),
                ),
                ("filename", models.CharField(max_length=200)),
                ("entry", models.CharField(max_length=300)),
                ("html", models.TextField()),
                ("paths", models.JSONField(default=list)),
                ("findings", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField(
            model_name="revision",
            name="external",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="revision",
            name="url",
            field=models.CharField(blank=True, editable=False, max_length=500),
        ),
        migrations.AddField(
            model_name="revision",
            name="uploaded_page",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="revisions",
                to="campaigns.uploadedpage",
            ),
        ),
        migrations.CreateModel(
            name="TrackedName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("url", "Url"), ("field", "Field"), ("conversion", "Conversion")], max_length=10
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("seen_at", models.DateTimeField()),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracked_names",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("campaign", "kind", "name"), name="one_tracked_name")],
            },
        ),
    ]
