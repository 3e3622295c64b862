"""Apply the current `normalize_email` to stored addresses. It changed only for those that are not ASCII."""

from typing import Any

from django.db import migrations

from landing.core.emails import normalize_email


def normalize_addresses(apps: Any, schema_editor: Any) -> None:
    changed_count = 0
    for model_name in ("Buyer", "Contact"):
        rows = apps.get_model("sales", model_name).objects
        for pk, address in [row for row in rows.values_list("pk", "address").iterator() if not row[1].isascii()]:
            changed_count += rows.filter(pk=pk).update(address=normalize_email(address))
    for correction in list(apps.get_model("sales", "Correction").objects.filter(buyers__isnull=False)):
        if not all(map(str.isascii, correction.buyers["addresses"])):
            correction.buyers["addresses"] = sorted(set(map(normalize_email, correction.buyers["addresses"])))
            correction.save(update_fields=["buyers"])
    if changed_count:  # Without its stored rules, each campaign's sales are attributed again.
        apps.get_model("sales", "Summary").objects.update(rules="")


class Migration(migrations.Migration):
    dependencies = [("sales", "0003_spend_and_file_checksums")]

    operations = [migrations.RunPython(normalize_addresses, migrations.RunPython.noop)]
