import django.db.models.deletion
from django.db import migrations, models

import landing.leads.models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0004_phrase_overrides"),
        ("leads", "0002_standard_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(default=landing.leads.models.new_key, max_length=24, unique=True)),
                ("visitor", models.CharField(db_index=True, max_length=100)),
                ("shown_at", models.FloatField(default=0.0)),
                ("email", models.CharField(max_length=254)),
                ("answers", models.JSONField(default=dict)),
                ("source", models.CharField(max_length=20)),
                ("tags", models.JSONField(default=dict)),
                ("consent", models.TextField(blank=True)),
                ("is_partial", models.BooleanField(default=False)),
                ("is_applied", models.BooleanField(default=True)),
                ("hold_reason", models.CharField(blank=True, max_length=200)),
                ("is_conversion_pending", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="lead",
            name="leads_by_time",
        ),
        migrations.RemoveIndex(
            model_name="lead",
            name="all_leads_by_time",
        ),
        migrations.AddField(
            model_name="lead",
            name="is_announced",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="lead",
            name="is_partial",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="lead",
            name="latest_source",
            field=models.CharField(default="direct", max_length=20),
        ),
        migrations.AddField(
            model_name="lead",
            name="original_tags",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="spamsignal",
            name="is_repeat",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="spamsignal",
            name="visitor_hash",
            field=models.CharField(db_index=True, default="", max_length=32),
        ),
        migrations.AddIndex(
            model_name="lead",
            index=models.Index(
                fields=[
                    "campaign",
                    "created_at",
                    "id",
                    "status",
                    "revision",
                    "segment",
                    "latest_source",
                    "search_text",
                ],
                name="leads_by_time",
            ),
        ),
        migrations.AddIndex(
            model_name="lead",
            index=models.Index(
                fields=["created_at", "id", "status", "revision", "segment", "latest_source", "search_text"],
                name="all_leads_by_time",
            ),
        ),
        migrations.AddIndex(
            model_name="lead",
            index=models.Index(
                condition=models.Q(("is_announced", False)), fields=["created_at"], name="unannounced_leads"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="lead",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="leads.lead"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="revision",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="campaigns.revision"
            ),
        ),
        migrations.RemoveField(
            model_name="lead",
            name="tag_fired",
        ),
    ]
