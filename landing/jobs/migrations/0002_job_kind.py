from typing import Any

from django.db import migrations

# Format 1 stored the dotted path of each job's function.
KINDS = {
    "landing.campaigns.deleting.job": "campaigns.delete",
    "landing.delivery.views.queue_earlier": "delivery.queue_earlier_leads",
    "landing.delivery.trial.job": "delivery.send_test_lead",
    "landing.leads.export.job": "leads.export",
    "landing.leads.review.job": "leads.review",
    "landing.rewards.rebuild.job": "rewards.rebuild",
    "landing.sales.jobs.import_upload": "sales.import_upload",
    "landing.sales.jobs.undo": "sales.undo_import",
    "landing.traffic.job.simulate": "traffic.simulate",
}


def replace_paths_with_kinds(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    for path, kind in KINDS.items():
        jobs.filter(kind=path).update(kind=kind)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RenameField("job", "function", "kind"),
        migrations.RunPython(replace_paths_with_kinds),
    ]
