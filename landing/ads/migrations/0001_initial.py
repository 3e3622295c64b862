import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("campaigns", "0006_remove_webhook_and_notice"),
    ]

    operations = [
        migrations.CreateModel(
            name="GoogleExport",
            fields=[
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "qualified_name",
                    models.CharField(
                        default="Qualified lead",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator("\\A\\w", "Begin the name with a letter or a digit.")
                        ],
                        verbose_name="Conversion action for a qualified lead",
                    ),
                ),
                (
                    "sale_name",
                    models.CharField(
                        default="Sale",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator("\\A\\w", "Begin the name with a letter or a digit.")
                        ],
                        verbose_name="Conversion action for a sale",
                    ),
                ),
                ("password_digest", models.CharField(blank=True, max_length=64)),
                ("fetched_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
