import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("delivery", "0006_sync"),
        ("leads", "0008_double_opt_in"),
    ]

    operations = [
        migrations.AlterField(
            model_name="delivery",
            name="lead",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="leads.lead"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["lead", "destination"], name="deliveries_by_lead"),
        ),
    ]
