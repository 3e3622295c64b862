from typing import Any

from django.db import migrations, models

PHRASE_KEYS = {
    "optional_label": "optional",
    "privacy_label": "privacy_policy",
    "download_label": "download",
    "next_label": "continue",
    "mailed_label": "link_mailed",
}


def copy_changed_labels(apps: Any, schema_editor: Any) -> None:
    campaigns = apps.get_model("campaigns", "Campaign")
    for campaign in campaigns.objects.all():
        campaign.phrase_overrides = {
            key: getattr(campaign, name)
            for name, key in PHRASE_KEYS.items()
            if getattr(campaign, name) != campaigns._meta.get_field(name).default
        }
        campaign.save(update_fields=["phrase_overrides"])


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0003_sections_and_brand")]

    operations = [
        migrations.AddField("campaign", "phrase_overrides", models.JSONField(blank=True, default=dict)),
        migrations.RunPython(copy_changed_labels),
        *(migrations.RemoveField("campaign", name) for name in PHRASE_KEYS),
    ]
