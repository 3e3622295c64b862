"""The admin's background jobs. After a crash a job runs again, and first rolls back its partial work."""

from datetime import date, datetime
from typing import Any

from django.urls import reverse

from landing.campaigns.models import Campaign
from landing.jobs.exceptions import JobError
from landing.jobs.registry import register_job
from landing.jobs.services import Progress
from landing.leads.jobs import build_stage_result
from landing.leads.models import StageChange
from landing.leads.stages.services import StageUpdate, report_stages
from landing.sales import contacts, locks, parsers, rollback, saved_mappings, spend, stage_imports
from landing.sales.imports import Importer
from landing.sales.models import Upload

UPLOAD_EXPIRED_MESSAGE = "This upload is no longer kept. If it was not imported, please upload it again."


@register_job("sales.import_upload")
def import_upload(
    progress: Progress, upload_id: int, options: dict[str, Any], dry_run: bool, back: str, **arguments: Any
) -> dict[str, str]:
    """`back` is the URL of the upload's mapping form, and `arguments` are specific to its kind."""
    try:
        upload = Upload.objects.get(pk=upload_id)
        data = upload.read()
    except Upload.DoesNotExist, FileNotFoundError:
        raise JobError(UPLOAD_EXPIRED_MESSAGE, leads_to=("See the imports", reverse("sales-imports"))) from None
    importer = Importer(upload.name, dry_run, upload.owner_id, progress)
    try:
        lines, url = _IMPORT_FUNCTIONS[upload.kind](importer, data, parsers.ParseOptions(**options), arguments)
    except parsers.ParseError as error:
        Upload.objects.filter(pk=upload_id).update(error_message=error.message, error_option=error.option or "")
        raise JobError(f"{error.message}\nNothing was imported.", leads_to=("Change the settings", back)) from error
    if dry_run:
        summary = "\n".join([*lines, "This was a check: nothing was changed."])
        return {"summary": summary, "url": back, "link": "Back to the import"}
    saved_mappings.save_mapping(upload.header_digest, upload.column_hashes, upload.form_data)
    upload.delete_with_file()
    return {"summary": "\n".join(lines), "url": url, "link": f"See the {upload.kind}"}


type ImportResult = tuple[list[str], str]  # the report's lines, and the URL of the imported rows


def _import_sales(importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> ImportResult:
    report = importer.import_sales(parsers.parse_sales(data, options), **arguments)
    return report.format_lines(), reverse("admin:sales_sale_changelist")


def _import_contacts(importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> ImportResult:
    day = arguments["known_since"] and date.fromisoformat(arguments["known_since"])
    known_since = contacts.get_default_known_since(day, options.time_zone)
    return importer.import_contacts(parsers.parse_contacts(data, options), known_since), reverse("sales-contacts")


def _import_spend(importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> ImportResult:
    if not (campaign := Campaign.objects.filter(pk=arguments["campaign_id"]).first()):
        raise JobError("The campaign was deleted.")
    file = parsers.parse_spend(data, options)
    lines = spend.import_spend(campaign, file, arguments["platform"], dry_run=importer.dry_run)
    return lines, reverse("sales-spend", query={"campaign": campaign.pk})


_IMPORT_FUNCTIONS = {"sales": _import_sales, "contacts": _import_contacts, "spend": _import_spend}


@register_job("sales.undo_import")
def undo_import(progress: Progress, import_id: int) -> dict[str, str]:
    try:
        return {"summary": rollback.undo_import(import_id, progress)}
    except rollback.UndoError as error:
        raise JobError(str(error)) from error


@register_job("leads.import_stages")  # An erasure clears the arguments of finished "leads." jobs.
def import_stages(progress: Progress, rows: list[tuple[int, str, str | None]], notes: list[str]) -> dict[str, str]:
    """Each row is a lead's id, a stage name and an ISO 8601 time."""
    updates = [StageUpdate(pk, name, datetime.fromisoformat(at) if at else None) for pk, name, at in rows]
    change_count = 0
    for index, batch in enumerate(locks.iterate_batches(updates)):
        progress(index * locks.BATCH_SIZE, len(updates))
        change_count += report_stages(batch, StageChange.Source.FILE, progress.job.owner_id)
    result = build_stage_result(change_count)
    if unmapped := stage_imports.describe_unmapped_names(updates):
        result |= {"url": reverse("admin:leads_stage_names"), "link": "Map the stage names"}
    return result | {"summary": "\n".join([*notes, result["summary"], *unmapped])}
