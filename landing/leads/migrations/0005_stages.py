import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0004_phrase_overrides"),
        ("leads", "0004_backfill_submissions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ReportedStage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("admin", "in the admin"),
                            ("api", "by the API"),
                            ("file", "by a file"),
                            ("hubspot", "by HubSpot"),
                            ("rule", "by a rule"),
                            ("deal", "by a deal"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("qualified", "Qualified"),
                            ("disqualified", "Disqualified"),
                            ("won", "Won"),
                            ("lost", "Lost"),
                        ],
                        max_length=12,
                    ),
                ),
                ("is_counted", models.BooleanField()),
                ("lead_at", models.FloatField()),
                ("at", models.FloatField()),
                ("action", models.CharField(max_length=40)),
                ("segment", models.CharField(max_length=40)),
                ("utm_source", models.CharField(max_length=100, null=True)),
                ("utm_medium", models.CharField(max_length=100, null=True)),
                ("utm_campaign", models.CharField(max_length=100, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StageChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("qualified", "Qualified"),
                            ("disqualified", "Disqualified"),
                            ("won", "Won"),
                            ("lost", "Lost"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("admin", "in the admin"),
                            ("api", "by the API"),
                            ("file", "by a file"),
                            ("hubspot", "by HubSpot"),
                            ("rule", "by a rule"),
                            ("deal", "by a deal"),
                        ],
                        max_length=10,
                    ),
                ),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="StageName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("label", models.CharField(max_length=200)),
                (
                    "stage",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("new", "New"),
                            ("qualified", "Qualified"),
                            ("disqualified", "Disqualified"),
                            ("won", "Won"),
                            ("lost", "Lost"),
                            ("ignored", "Ignore"),
                        ],
                        max_length=12,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StageRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(max_length=100)),
                (
                    "operator",
                    models.CharField(
                        choices=[
                            ("is", "is one of"),
                            ("is_not", "is none of"),
                            ("contains", "contains one of"),
                            ("over", "is over"),
                            ("at_most", "is at most"),
                        ],
                        max_length=10,
                    ),
                ),
                ("value", models.CharField(max_length=2000)),
                (
                    "stage",
                    models.CharField(
                        choices=[("qualified", "Qualified"), ("disqualified", "Disqualified")], max_length=12
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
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
            name="stage",
            field=models.CharField(
                choices=[
                    ("new", "New"),
                    ("qualified", "Qualified"),
                    ("disqualified", "Disqualified"),
                    ("won", "Won"),
                    ("lost", "Lost"),
                ],
                db_default="new",
                default="new",
                max_length=12,
            ),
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
                    "stage",
                    "search_text",
                ],
                name="leads_by_time",
            ),
        ),
        migrations.AddIndex(
            model_name="lead",
            index=models.Index(
                fields=["created_at", "id", "status", "revision", "segment", "latest_source", "stage", "search_text"],
                name="all_leads_by_time",
            ),
        ),
        migrations.AddField(
            model_name="reportedstage",
            name="lead",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="reported_stages",
                to="leads.lead",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="campaign",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="reviews",
                to="campaigns.campaign",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="lead",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="review", to="leads.lead"
            ),
        ),
        migrations.AddField(
            model_name="stagechange",
            name="lead",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="stage_changes", to="leads.lead"
            ),
        ),
        migrations.AddField(
            model_name="stagechange",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="reportedstage",
            name="name",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="leads.stagename"
            ),
        ),
        migrations.AddField(
            model_name="stagerule",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="stage_rules", to="campaigns.campaign"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                fields=["campaign", "is_counted", "lead_at", "stage", "action", "at"], name="reviews_by_time"
            ),
        ),
        migrations.AddConstraint(
            model_name="reportedstage",
            constraint=models.UniqueConstraint(fields=("lead", "source"), name="one_reported_stage_per_source"),
        ),
    ]
