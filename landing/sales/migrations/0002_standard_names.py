from django.db import migrations, models

RENAMED_FIELDS = [
    ("salessyncstate", "visit_seen", "last_seen_visit_id"),
    ("salessyncstate", "visit_settled", "last_processed_visit_id"),
    ("summary", "changed", "changed_version"),
    ("summary", "rows", "row_count"),
    ("import", "builds_on", "dependencies"),
    ("correction", "people", "buyers"),
    ("upload", "answers", "form_data"),
    ("upload", "shape", "header_digest"),
    ("upload", "problem", "error_message"),
    ("upload", "problem_option", "error_option"),
    ("savedcolumnmapping", "answers", "form_data"),
]


class Migration(migrations.Migration):
    dependencies = [("sales", "0001_initial")]

    operations = [
        migrations.RenameModel("Register", "SalesSyncState"),
        migrations.RenameModel("Shape", "SavedColumnMapping"),
        migrations.RenameModel("Erased", "ErasureTombstone"),
        migrations.RemoveIndex("correction", "corrected_people"),
        *(migrations.RenameField(*names) for names in RENAMED_FIELDS),
        migrations.AddIndex(
            "correction",
            models.Index(fields=["id"], condition=models.Q(buyers__isnull=False), name="corrected_people"),
        ),
    ]
