"""Leads as a table, for the admin's export job and for `export_leads`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import repeat
from typing import IO, Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.db.models.functions import NullIf

from landing.campaigns.combinations import describe_combination
from landing.campaigns.models import Campaign, Revision, TrackedName
from landing.core import bulk
from landing.core.parallel import map_in_processes
from landing.leads import phones, spreadsheets, workbooks
from landing.leads.models import Download, Lead
from landing.leads.selectors import list_lead_ids
from landing.rewards import url_tags

FORMATS = ("csv", "xlsx")
BATCH_SIZE = 5000  # leads in memory at once, in each process
MIN_PARALLEL_LEAD_COUNT = 20_000

type ProgressCallback = Callable[[int, int], None]  # takes the leads done and their total

# The first column's name follows the byte order mark, so it is the one that a program is least likely to look up.
_LEADING_COLUMNS = ("campaign", "id", "email")
_TRAILING_COLUMNS = (
    *("created_at", "variant", "revision", "downloads", "device", "source", *url_tags.NAMES),
    *("consent", "status", "hold_reason", "simulated", "visitor", "partial"),
    *("original_source", *(f"original_{name}" for name in url_tags.NAMES), "combination", "stage"),
)
_FIELDS = (
    *("key", "email", "consent", "status", "hold_reason", "visitor", "latest_source", "stage", "pk", "revision"),
    *("created_at", "segment", "is_simulated", "is_partial", "combination", "answers", "tags"),
)
# Most leads came once, so their two sets of tags are equal, and one is enough to parse.
_DIFFERENT_ORIGINAL_TAGS = NullIf("original_tags", "tags")


class LeadTable:
    """Has a column for each field in any revision of `campaign`, or of all campaigns if that is None."""

    def __init__(self, leads: QuerySet[Lead], campaign: Campaign | None) -> None:
        self.ids = list_lead_ids(leads)
        revisions = Revision.objects.select_related("variant__campaign")
        revisions = revisions.filter(variant__campaign=campaign) if campaign else revisions
        self._describe_page = cache(partial(_describe_page, {revision.pk: revision for revision in revisions}))
        fields = (field["name"] for revision in revisions for field in revision.fields)
        captured = TrackedName.objects.filter(kind=TrackedName.Kind.FIELD).order_by("pk")
        captured_names = (captured.filter(campaign=campaign) if campaign else captured).values_list("name", flat=True)
        self._answers = [name for name in dict.fromkeys([*fields, *captured_names]) if name != "email"]
        specs = (spec for revision in revisions for spec in revision.fields)
        self._phone_fields = {spec["name"] for spec in specs if spec["kind"] == "phone"}

    @property
    def header(self) -> list[str]:
        columns: list[str] = []
        for name in self._answers:
            column = name
            while column in (*_LEADING_COLUMNS, *_TRAILING_COLUMNS, *columns) or (
                column != name and column in self._answers
            ):
                column = f"answer_{column}"
            columns.append(column)
        return [*_LEADING_COLUMNS, *columns, *_TRAILING_COLUMNS]

    def write(self, format: str, file: IO[bytes], progress: ProgressCallback) -> None:
        if format == "xlsx":
            batches = filter(None, map(self._load_batch, self._iterate_offsets(progress)))
            workbooks.write_xlsx(self.header, batches, len(self.ids), file)
        else:
            file.writelines(self.iterate_csv(progress))

    def iterate_csv(self, progress: ProgressCallback = lambda done, total: None) -> Iterator[bytes]:
        """Yield the file in parts, each of which ends with a row."""
        yield spreadsheets.format_csv_header(self.header).encode()
        map_offsets = map_in_processes if len(self.ids) >= MIN_PARALLEL_LEAD_COUNT else map
        yield from map_offsets(self._format_csv_batch, self._iterate_offsets(progress))

    def _iterate_offsets(self, progress: ProgressCallback) -> Iterator[int]:
        for offset in range(0, len(self.ids), BATCH_SIZE):
            progress(offset, len(self.ids))
            yield offset

    def _format_csv_batch(self, offset: int) -> bytes:
        return spreadsheets.format_csv_rows(self._load_batch(offset)).encode()

    def _load_batch(self, offset: int) -> spreadsheets.Batch:
        """Return no columns if all the leads of the batch have been erased meanwhile."""
        batch_ids = self.ids[offset : offset + BATCH_SIZE]
        if not (leads := _load_columns(bulk.filter_by_ids(Lead.objects.all(), "pk", batch_ids), batch_ids))["pk"]:
            return []
        downloads = bulk.filter_by_ids(Download.objects.all(), "lead", batch_ids)
        download_counts = Counter(*bulk.read_columns(downloads, ["lead"]))
        pages = map(self._describe_page, leads["revision"], leads["combination"], strict=True)
        slugs, zones, variants, revision_numbers, combinations = zip(*pages, strict=True)
        devices, _, original_sources = zip(*map(_split_segment, leads["segment"]), strict=True)
        tags = original_tags = _split_tags(leads["tags"])
        if leads["original_tags"].count(None) < len(slugs):
            pairs = zip(leads["original_tags"], leads["tags"], strict=True)
            original_tags = _split_tags([latest if original is None else original for original, latest in pairs])
        return [
            *(slugs, leads["key"], leads["email"]),
            *(self._format_answers(leads["answers"], name) for name in self._answers),
            _parse_local_times(leads["created_at"], zones),
            *(variants, revision_numbers, list(map(download_counts.get, leads["pk"], repeat(0)))),
            *(devices, leads["latest_source"], *tags),
            *(leads["consent"], leads["status"], leads["hold_reason"]),
            *(_format_flags(leads["is_simulated"]), leads["visitor"], _format_flags(leads["is_partial"])),
            *(original_sources, *original_tags, combinations, leads["stage"]),
        ]

    def _format_answers(self, all_answers: spreadsheets.Column, name: str) -> list[str]:
        cells = [
            "yes" if value is True else "no" if value is False else value for value in _get_values(all_answers, name)
        ]
        if name not in self._phone_fields:
            return cells
        return [cell and phones.format_phone(cell, answers) for cell, answers in zip(cells, all_answers, strict=True)]


def _describe_page(revisions: dict[int, Revision], pk: int, combination: str) -> tuple[str, ZoneInfo, str, int, str]:
    revision = revisions[pk]
    campaign, options = revision.variant.campaign, describe_combination(revision, combination)
    description = "; ".join(f"{element}: {option}" for element, option in options.items())
    return campaign.slug, campaign.zone, revision.variant.key, revision.number, description


def _load_columns(leads: QuerySet[Lead], ordered_ids: Sequence[int]) -> dict[str, spreadsheets.Column]:
    """Return each field's values by its name, in the order of `ordered_ids`."""
    values = bulk.read_columns(leads, [*_FIELDS, _DIFFERENT_ORIGINAL_TAGS])
    columns = dict(zip([*_FIELDS, "original_tags"], values, strict=True))
    if list(columns["pk"]) == list(ordered_ids):
        return columns
    indices_by_id = {pk: index for index, pk in enumerate(columns["pk"])}
    indices = [indices_by_id[pk] for pk in ordered_ids if pk in indices_by_id]
    return {name: list(map(column.__getitem__, indices)) for name, column in columns.items()}


@cache
def _split_segment(segment: str) -> tuple[str, str, str]:
    return segment.partition("/")


def _parse_local_times(utc_times: spreadsheets.Column, zones: Sequence[ZoneInfo]) -> list[datetime]:
    """Fractions of a second are dropped."""
    times = map(datetime.fromisoformat, [f"{at!s:.19}Z" for at in utc_times])
    return list(map(datetime.astimezone, times, zones, strict=True))


def _format_flags(flags: spreadsheets.Column) -> list[str]:
    return list(map(("no", "yes").__getitem__, flags))


def _split_tags(all_tags: spreadsheets.Column) -> list[spreadsheets.Column]:
    present_names, empty_column = set().union(*all_tags), [""] * len(all_tags)
    return [_get_values(all_tags, name) if name in present_names else empty_column for name in url_tags.NAMES]


def _get_values(mappings: spreadsheets.Column, name: str) -> list[Any]:
    return list(map(dict.get, mappings, repeat(name), repeat("")))
