from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0006_remove_webhook_and_notice"),
    ]

    operations = [
        migrations.AlterField(
            model_name="campaign",
            name="goal",
            field=models.CharField(
                choices=[
                    ("leads", "Leads"),
                    ("qualified", "Qualified leads"),
                    ("sales", "Sales"),
                    ("revenue", "Revenue"),
                ],
                default="leads",
                max_length=10,
            ),
        ),
    ]
