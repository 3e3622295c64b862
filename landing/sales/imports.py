"""Stores a parsed file of sales or contacts, completely or not at all."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from django.db import DatabaseError, transaction

from landing.core.formatting import format_count
from landing.core.throttling import iterate_transaction_groups
from landing.sales import contacts, locks, reattribution, refunds, rollback, tombstones
from landing.sales.identity import DealResolver
from landing.sales.import_report import ImportReport, format_skipped_rows, sanitize_filename
from landing.sales.models import Import
from landing.sales.parsers import ContactsFile, SalesFile
from landing.sales.records import DealData, DealsBySource
from landing.sales.services import MAX_SOURCE_LENGTH
from landing.sales.writer import SaleWriter, WriteResult


@dataclass
class Importer:
    """One import. A dry run gives the same report, and stores nothing."""

    filename: str
    dry_run: bool = False
    owner_id: int | None = None
    progress: rollback.ProgressCallback = rollback.ignore_progress
    import_id: int | None = field(default=None, init=False)  # set if the import changed something
    _dependency_ids: set[int | None] = field(default_factory=set, init=False)

    def import_sales(self, file: SalesFile, source: str = "", on_conflict: str = "") -> ImportReport:
        """Raise `ParseError`, before anything is stored, if a deal is ambiguous and `on_conflict` is not set."""
        deals = {deal.id: DealData.from_deal(deal) for deal in file.deals}
        row = Import(kind=Import.Kind.SALES, digest=_compute_digest(deals, source), checksum=file.checksum)
        with self._acquire_lock():
            earlier = Import.objects.filter(state__in=[Import.State.DONE, Import.State.UNCHANGED])
            same_file = dict(earlier.filter(checksum=file.checksum).values_list("pk", "digest"))
            resolver = DealResolver(file, deals, source, on_conflict, set(same_file))
            resolved, replaced = resolver.resolve_deals()
            refunded, skipped = refunds.apply_refunds(file.refunds, source, resolved)
            report = ImportReport(sorted(file.skipped + skipped, key=attrgetter("line")), resolver.notes)
            # Otherwise last week's file, imported again by mistake, would revert this week's refunds.
            is_repeat = on_conflict != "update" and earlier.filter(digest=row.digest).exists()
            remapped_ids = {pk for pk, digest in same_file.items() if digest != row.digest}
            total = sum(len(group) for groups in (resolved, replaced, refunded) for group in groups.values())
            with self._record_import(row):
                writer = SaleWriter(None, row.pk, True, is_repeat and not remapped_ids, remapped_ids, resolver.new_ids)
                for data, result in self._write_deals(writer, resolved, report, total):
                    report.add_deal(result.record.data, is_matched=result.record.attribution.campaign_id is not None)
                    report.kept_count += is_repeat and result.record.data.units < data.units
                for _, result in self._write_deals(writer, refunded, report, total):
                    report.refunded_count += result.change == "corrected"
                for _, result in self._write_deals(writer, replaced, report, total):
                    report.replaced_count += result.change == "corrected"
                row.source = ", ".join(sorted({*resolved, *refunded}))[:MAX_SOURCE_LENGTH]
                row.summary = "\n".join(report.format_lines())
                row.state = Import.State.DONE if report.changes["unchanged"] < total else Import.State.UNCHANGED
        return report

    def _write_deals(
        self, writer: SaleWriter, deals_by_source: DealsBySource, report: ImportReport, total: int
    ) -> Iterator[tuple[DealData, WriteResult]]:
        for source, deals in deals_by_source.items():
            # In order of time, a batch changes few pages of the indexes.
            ordered = sorted(deals.items(), key=lambda item: item[1].at or 0)
            for group in iterate_transaction_groups(map(dict, locks.iterate_batches(ordered))):
                written, results = list[DealData](), list[WriteResult]()
                with nullcontext(set[int]()) if self.dry_run else locks.lock_sales() as campaign_ids:
                    for batch in group:
                        written += batch.values()
                        if self.dry_run:
                            results += writer.plan_batch(source, batch)
                        else:
                            results += writer.write_batch(source, batch, campaign_ids)
                self._dependency_ids.update(result.previous.imported_id for result in results if result.previous)
                report.changes.update(result.change for result in results)
                yield from zip(written, results, strict=True)
                self.progress(report.changes.total(), total)

    def import_contacts(self, file: ContactsFile, default_known_since: datetime) -> list[str]:
        """Return the lines of the report."""
        row, total = Import(kind=Import.Kind.CONTACTS), len(file.known_since)
        new_count = erased_count = done_count = 0
        with self._acquire_lock(), self._record_import(row):
            for batch in locks.iterate_write_batches(file.known_since.items()):
                with nullcontext() if self.dry_run else locks.lock_sales():
                    erased = tombstones.get_erasure_times(email for email, _ in batch)
                    known_since = {email: at or default_known_since for email, at in batch if email not in erased}
                    new_contacts, import_ids = contacts.find_new_contacts(known_since, None)
                    if not self.dry_run:
                        contacts.insert_contacts(new_contacts, None, row.pk)
                new_count, erased_count = new_count + len(new_contacts), erased_count + len(erased)
                self._dependency_ids.update(import_ids)
                self.progress(done_count := done_count + len(batch), total)
            listed_count = total - new_count - erased_count
            lines = [f"{format_count(total, 'contact')}: {new_count:,} new, {listed_count:,} listed already."]
            lines += [f"Left out: {erased_count:,} who had been erased."] if erased_count else []
            lines += format_skipped_rows(file.skipped)
            row.summary, row.state = "\n".join(lines), Import.State.DONE if new_count else Import.State.UNCHANGED
        return lines

    @contextmanager
    def _acquire_lock(self) -> Iterator[None]:
        with nullcontext() if self.dry_run else rollback.acquire_import_lock():
            if not self.dry_run:
                reattribution.apply_pending_changes(wait=True)
            yield

    @contextmanager
    def _record_import(self, row: Import) -> Iterator[None]:
        """Save `row` before and after the block, and roll the import back if the block raises."""
        if self.dry_run:
            yield
            return
        row.name, row.owner_id = sanitize_filename(self.filename), self.owner_id
        row.save()
        try:
            yield
            with transaction.atomic():
                row.save()
                row.dependencies.set(filter(None, self._dependency_ids))
        except BaseException:
            with suppress(DatabaseError):  # If the database failed, the next holder of the lock rolls back.
                rollback.roll_back(row)
            raise
        self.import_id = row.pk if row.state == Import.State.DONE else None


def _compute_digest(deals: Mapping[str, DealData], source: str) -> str:
    digest = hashlib.sha256(source.encode())
    for deal_id, data in deals.items():
        digest.update(repr((deal_id, *data)).encode())
    return digest.hexdigest()
