from itertools import batched, count
from typing import Any
from urllib.parse import urlencode

from django.db import migrations

from landing.core.emails import normalize_email
from landing.rewards.segments import classify_source

COPY_SUBMISSIONS = """
INSERT INTO leads_submission (
    "key", lead_id, revision_id, visitor, shown_at, email, answers, source, tags, consent,
    is_partial, is_applied, hold_reason, is_conversion_pending, created_at
)
SELECT "key", id, revision_id, visitor, 0, email, answers, latest_source, tags, consent,
    FALSE, TRUE, hold_reason, FALSE, created_at
FROM leads_lead
"""
UPDATE_LEAD = (
    "UPDATE leads_lead SET latest_source = %s, original_tags = %s, normalized_email = %s, search_text = %s"
    " WHERE id = %s"
)


def update_leads(apps: Any, schema_editor: Any) -> None:
    """Format 1 stored the source of the first visit beside the tags of the latest tagged one."""
    model, connection = apps.get_model("leads", "Lead"), schema_editor.connection
    search_field, tags_field = model._meta.get_field("search_text"), model._meta.get_field("original_tags")
    for ids in batched(list(model.objects.values_list("pk", flat=True)), 2000, strict=False):
        for lead in model.objects.filter(pk__in=ids):
            original_source = lead.segment.partition("/")[2]
            is_later_visit = lead.tags and original_source == "direct"
            source = classify_source(urlencode(lead.tags), "") if is_later_visit else original_source
            tags = tags_field.get_db_prep_save({} if is_later_visit else lead.tags, connection)
            values = [source, tags, _find_free_key(model, lead), search_field.pre_save(lead, False), lead.pk]
            with connection.cursor() as cursor:
                cursor.execute(UPDATE_LEAD, values)


def _find_free_key(model: Any, lead: Any) -> str:
    """Two spellings of one address may both be leads. The later gets a number, under which erasure finds it too."""
    key = normalize_email(lead.email)
    if key == lead.normalized_email:
        return key
    candidates = (key if number == 1 else f"{key} {number}" for number in count(1))
    others = model.objects.filter(campaign=lead.campaign_id)
    return next(candidate for candidate in candidates if not others.filter(normalized_email=candidate).exists())


class Migration(migrations.Migration):
    dependencies = [("leads", "0003_submissions")]

    operations = [migrations.RunPython(update_leads), migrations.RunSQL(COPY_SUBMISSIONS)]
