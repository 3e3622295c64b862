import django.db.models.deletion
from django.db import migrations, models

import landing.core.clock
import landing.delivery.models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0004_phrase_overrides"), ("delivery", "0001_initial"), ("leads", "0005_stages")]

    operations = [
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("kind", models.CharField(choices=landing.delivery.models.get_kind_labels, max_length=10)),
                ("config", models.JSONField(default=dict)),
                ("secrets", models.JSONField(default=dict)),
                ("field_mapping", models.JSONField(default=dict)),
                ("filters", models.JSONField(default=dict)),
                ("is_active", models.BooleanField(default=True)),
                ("deactivation_reason", models.CharField(blank=True, max_length=300)),
                ("paused_until", models.DateTimeField(null=True)),
                ("campaigns", models.ManyToManyField(blank=True, related_name="destinations", to="campaigns.campaign")),
            ],
        ),
        migrations.RenameField("delivery", "tries", "attempt_count"),
        migrations.RenameField("delivery", "inbox", "inbox_digest"),
        migrations.AddField(
            "delivery",
            "destination",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="deliveries",
                to="delivery.destination",
            ),
        ),
        migrations.AddField(
            "delivery",
            "submission",
            models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="leads.submission"
            ),
        ),
        migrations.AddField("delivery", "pending_recipients", models.JSONField(default=list)),
        migrations.AddField("delivery", "leased_until", models.DateTimeField(null=True)),
        migrations.AddField("delivery", "resent_at", models.DateTimeField(null=True)),
        migrations.AlterField(
            "delivery", "kind", models.CharField(choices=landing.delivery.models.get_kind_labels, max_length=10)
        ),
        migrations.AlterField(
            "delivery",
            "created_at",
            models.DateTimeField(default=landing.core.clock.get_datetime, verbose_name="created"),
        ),
        migrations.AlterField("delivery", "due_at", models.DateTimeField(default=landing.core.clock.get_datetime)),
        migrations.AlterField("attempt", "at", models.DateTimeField(default=landing.core.clock.get_datetime)),
    ]
