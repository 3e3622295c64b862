from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sales", "0006_index_sales_by_day"),
    ]

    operations = [
        migrations.AddField(
            model_name="salessyncstate",
            name="shared_version",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunSQL("UPDATE sales_salessyncstate SET shared_version = version", migrations.RunSQL.noop),
    ]
