from django.db import migrations, models

LIST_FIELDS = ["created_at", "id", "status", "revision", "segment", "search_text"]


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_standard_names"), ("leads", "0001_initial")]

    operations = [
        migrations.RemoveIndex("submission", "submissions_by_sender"),
        # PostgreSQL keeps an index's name when its table is renamed, and a later table needs that name.
        migrations.AlterField(
            "submission", "lead", models.ForeignKey("leads.lead", models.CASCADE, related_name="+", db_index=False)
        ),
        migrations.RenameModel("Submission", "SpamSignal"),
        migrations.AlterField("spamsignal", "lead", models.ForeignKey("leads.lead", models.CASCADE, related_name="+")),
        migrations.RenameField("spamsignal", "sender", "network_hash"),
        migrations.RenameField("spamsignal", "browser", "browser_hash"),
        migrations.RenameField("spamsignal", "hasty", "is_fast_submit"),
        migrations.AddIndex("spamsignal", models.Index(fields=["network_hash", "at"], name="spam_signals_by_network")),
        migrations.RemoveConstraint("lead", "one_lead_per_address"),
        migrations.RemoveIndex("lead", "leads_by_time"),
        migrations.RemoveIndex("lead", "all_leads_by_time"),
        migrations.RenameField("lead", "address", "normalized_email"),
        migrations.RenameField("lead", "words", "search_text"),
        migrations.AddConstraint(
            "lead", models.UniqueConstraint(fields=("normalized_email", "campaign"), name="one_lead_per_address")
        ),
        migrations.AddIndex("lead", models.Index(fields=["campaign", *LIST_FIELDS], name="leads_by_time")),
        migrations.AddIndex("lead", models.Index(fields=LIST_FIELDS, name="all_leads_by_time")),
    ]
