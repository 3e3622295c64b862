from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_standard_names"), ("rewards", "0001_initial")]

    operations = [
        migrations.RenameModel("Tally", "VisitAggregate"),
        migrations.RenameModel("Ledger", "AggregateVersion"),
        migrations.AlterField(
            "aggregateversion",
            "campaign",
            models.OneToOneField(
                "campaigns.campaign",
                models.CASCADE,
                primary_key=True,
                related_name="aggregate_version",
                serialize=False,
            ),
        ),
        migrations.AlterField(
            "visitaggregate",
            "campaign",
            models.ForeignKey("campaigns.campaign", models.CASCADE, db_index=False, related_name="visit_aggregates"),
        ),
    ]
