from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="campaign",
            old_name="stamp",
            new_name="cache_version",
        ),
        migrations.RenameField(
            model_name="revision",
            old_name="idea",
            new_name="baseline_number",
        ),
        migrations.RenameField(
            model_name="variant",
            old_name="set_aside",
            new_name="paused_by_promotion",
        ),
    ]
