from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def queue_leads_with_deals(apps: Any, schema_editor: Any) -> None:
    schema_editor.execute(
        "INSERT INTO sales_pendingstage (lead_id) SELECT DISTINCT lead_id FROM sales_sale WHERE lead_id IS NOT NULL"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("leads", "0005_stages"),
        ("sales", "0004_normalize_addresses"),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingStage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "lead",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="leads.lead",
                    ),
                ),
            ],
        ),
        migrations.RunPython(queue_leads_with_deals, migrations.RunPython.noop),
    ]
