"""Sums of visits by histogram bin and by day. Ingestion and rebuilding share this code, so they cannot disagree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

lazy import numpy as np

from landing.rewards import periods, visit_tags
from landing.rewards.keyed_sums import Codes, EncodedColumn, KeyedSums, sum_by_key
from landing.rewards.models import ConversionStep, DailyAggregate
lazy from learner.histograms import DELAY_BINS, get_delay_bin
lazy from learner.stats.arrays import Floats, Ints

SCALE = 1000  # Sums of 1/p and 1/p² are stored in thousandths.


class Bin(NamedTuple):
    span: int
    start: int
    action: str
    segment: str
    stage: int
    bonus: float


type Sums = tuple[int, int, int]  # visitors, Σ 1/p, Σ 1/p²
type Bins = dict[Bin, Sums]
type VisitRow = Sequence[Any]  # the values of VISIT_FIELDS
type Columns = Mapping[str, EncodedColumn]  # by field name

VISIT_FIELDS = (
    *("campaign_id", "at", "action", "segment", "stage", "bonus", "probability", "delay", "reward_times", "is_return"),
    *visit_tags.NAMES,
)
BIN_FIELDS = (*Bin._fields, "count", "inverse", "inverse_square")
DAILY_FIELDS = ("dimension", "date", "key", "event", "count")
_DAILY_DIMENSIONS = ("action", "segment", DailyAggregate.TOTAL, *visit_tags.NAMES)
DIMENSIONS = (*_DAILY_DIMENSIONS, *(name + DailyAggregate.MONTHLY_SUFFIX for name in _DAILY_DIMENSIONS))


class AggregateChanges(NamedTuple):
    """What to add to one campaign's stored aggregates."""

    bins: list[tuple[Any, ...]]  # rows of BIN_FIELDS
    daily_counts: list[tuple[Any, ...]]  # rows of DAILY_FIELDS, with ISO dates
    delays: list[int]

    def count_rows(self) -> int:
        return len(self.bins) + len(self.daily_counts)

    def count_differences(self) -> int:
        """Return the changed rows and the changed bins of the delay histogram."""
        return self.count_rows() + sum(map(bool, self.delays))


class AggregateDelta:
    """The change that some visits make to the aggregates of the campaigns in `zones`."""

    def __init__(self, zones: Mapping[int, ZoneInfo], now: float) -> None:
        self.zones = zones  # by campaign id
        self._retention_starts = periods.get_retention_starts(now)
        self._rows_by_sign: defaultdict[int, list[VisitRow]] = defaultdict(list)
        self._actions, self._segments, self._bonuses, self._keys, self._events = (Codes() for _ in range(5))
        # After the campaign, the key is the index of the span, the start in shortest spans, and the rest of a Bin.
        self._bins = KeyedSums(1 + len(Bin._fields), 3)
        # After the campaign, the key is the index of the dimension, the days since 1970, the key and the event.
        self._daily_counts = KeyedSums(5, 1)
        self._delays = KeyedSums(2, 1)  # by campaign and bin

    def add_visits(self, visits: Iterable[VisitRow], sign: int = 1) -> None:
        self._rows_by_sign[sign] += visits

    def add_visit_columns(
        self, campaigns: Ints, seconds: Ints, probabilities: Floats, columns: Columns, sign: int = 1
    ) -> None:
        """`columns` holds the rest of VISIT_FIELDS."""
        signs = sign * (columns["stage"].decode_numbers() != ConversionStep.HELD)
        inverses = [signs * np.rint(SCALE / probabilities**power).astype(np.int64) for power in (1, 2)]
        self._add_to_bins(campaigns, seconds, self._encode_bin_keys(columns), [signs, *inverses])

        delays = columns["delay"]
        delay_bins = np.array([-1 if delay is None else get_delay_bin(delay) for delay in delays.values])
        delayed = np.flatnonzero((delay_bins >= 0)[delays.indices])
        self._delays.add_rows([campaigns[delayed], delay_bins[delays.indices[delayed]]], [signs[delayed]])
        self._add_to_days(campaigns, seconds, signs, columns)

    def subtract_bins(self, campaigns: Ints, spans: Ints, starts: Ints, columns: Columns, sums: list[Ints]) -> None:
        """`columns` holds the other fields of a Bin, and `sums` the rest of BIN_FIELDS."""
        keys = [campaigns, np.searchsorted(periods.SPANS, spans), starts // periods.SPANS[0]]
        self._bins.add_rows([*keys, *self._encode_bin_keys(columns)], [-column for column in sums])

    def subtract_daily_counts(self, campaigns: Ints, columns: Columns, counts: Ints) -> None:
        """`columns` holds the rest of DAILY_FIELDS, with ISO dates."""
        dimensions, dates = columns["dimension"], columns["date"]
        keys = [
            campaigns,
            np.array(list(map(DIMENSIONS.index, dimensions.values)))[dimensions.indices],
            np.array(dates.values, "datetime64[D]").astype(np.int64)[dates.indices],
            self._keys.encode_column(columns["key"]),
            self._events.encode_column(columns["event"]),
        ]
        self._daily_counts.add_rows(keys, [-counts])

    def subtract_delays(self, campaign_id: int, delays: Sequence[int]) -> None:
        self._delays.add_rows([campaign_id, np.arange(len(delays))], [-np.array(delays, np.int64)])

    def list_changes(self, campaign_id: int) -> AggregateChanges:
        self._add_pending_rows()
        spans, starts, actions, segments, stages, bonuses, *sums = self._bins.select_sums(campaign_id)
        bins = [
            *(np.array(periods.SPANS)[spans].tolist(), (starts * periods.SPANS[0]).tolist()),
            *(self._actions.decode_values(actions), self._segments.decode_values(segments), stages.tolist()),
            *(self._bonuses.decode_values(bonuses), *(column.tolist() for column in sums)),
        ]
        dimensions, days, keys, events, counts = self._daily_counts.select_sums(campaign_id)
        daily_counts = [
            *([DIMENSIONS[index] for index in dimensions.tolist()], days.astype("datetime64[D]").astype(str).tolist()),
            *(self._keys.decode_values(keys), self._events.decode_values(events), counts.tolist()),
        ]
        delays = np.zeros(DELAY_BINS, np.int64)
        delays.put(*self._delays.select_sums(campaign_id))
        return AggregateChanges(list(zip(*bins, strict=True)), list(zip(*daily_counts, strict=True)), delays.tolist())

    def _add_pending_rows(self) -> None:
        while self._rows_by_sign:
            sign, rows = self._rows_by_sign.popitem()
            if rows:
                values, indices = dict(zip(VISIT_FIELDS, zip(*rows, strict=True), strict=True)), np.arange(len(rows))
                campaigns, times, probabilities = (
                    np.array(values.pop(name)) for name in ("campaign_id", "at", "probability")
                )
                columns = {name: EncodedColumn(column, indices) for name, column in values.items()}
                self.add_visit_columns(campaigns, times.astype(np.int64), probabilities, columns, sign)

    def _encode_bin_keys(self, columns: Columns) -> list[Ints]:
        return [
            *(self._actions.encode_column(columns["action"]), self._segments.encode_column(columns["segment"])),
            *(columns["stage"].decode_numbers(), self._bonuses.encode_column(columns["bonus"])),
        ]

    def _add_to_bins(self, campaigns: Ints, seconds: Ints, keys: list[Ints], sums: list[Ints]) -> None:
        shortest_starts = periods.find_shortest_period_starts(seconds, self._retention_starts)
        table = np.array(sum_by_key([campaigns, shortest_starts // periods.SPANS[0], *keys], sums))
        spans, retention_starts = np.array([periods.SPANS, [self._retention_starts[span] for span in periods.SPANS]])
        span_indices, rows = np.nonzero(table[1] * spans[0] >= retention_starts[:, None])
        lengths, (campaigns, starts, *rest) = (spans // spans[0])[span_indices], table[:, rows]
        self._bins.add_rows(
            [campaigns, span_indices, starts // lengths * lengths, *rest[: len(keys)]], rest[len(keys) :]
        )

    def _add_to_days(self, campaigns: Ints, seconds: Ints, signs: Ints, columns: Columns) -> None:
        """The events are the visits, and then their rewards."""
        rewarded, kinds, reward_seconds = _list_rewards(columns["reward_times"])
        visits = np.append(np.arange(len(seconds)), rewarded)
        days = self._get_local_days(campaigns := campaigns[visits], np.append(seconds, reward_seconds))
        events = np.append(np.full(len(seconds), self._events[DailyAggregate.VISIT]), self._events.encode_values(kinds))
        # A visitor counts for each action that they saw, but once in every other dimension.
        first_signs = np.append(signs * ~columns["is_return"].decode_numbers(bool), signs[rewarded])
        dates = np.arange(first_day := days.min(), days.max() + 1).astype("datetime64[D]")
        months = dates.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        for dimension, name in enumerate(_DAILY_DIMENSIONS):
            keys = self._encode_report_keys(name, columns)[visits]
            counts = signs[visits] if name == "action" else first_signs
            campaign, day, key, event, count = sum_by_key([campaigns, days, keys, events], [counts])
            self._daily_counts.add_rows([campaign, dimension, day, key, event], [count])
            campaign, month, key, event, count = sum_by_key([campaign, months[day - first_day], key, event], [count])
            self._daily_counts.add_rows([campaign, dimension + len(_DAILY_DIMENSIONS), month, key, event], [count])

    def _encode_report_keys(self, dimension: str, columns: Columns) -> Ints:
        if dimension == DailyAggregate.TOTAL:
            return np.full(len(columns["action"].indices), self._keys[""])
        values, indices = columns[dimension]
        if dimension in visit_tags.NAMES:
            values = list(map(visit_tags.get_report_key, values))
        return self._keys.encode_column(EncodedColumn(values, indices))

    def _get_local_days(self, campaigns: Ints, seconds: Ints) -> Ints:
        if len(zones := set(self.zones.values())) == 1:
            return periods.get_local_days(seconds, zones.pop())
        days = np.empty_like(seconds)
        for zone in zones:
            if (is_in_zone := np.isin(campaigns, [pk for pk in self.zones if self.zones[pk] == zone])).any():
                days[is_in_zone] = periods.get_local_days(seconds[is_in_zone], zone)
        return days


def _list_rewards(reward_times: EncodedColumn) -> tuple[Ints, Sequence[str], Ints]:
    """Return the row, the kind and the time of each reward."""
    rows = np.flatnonzero(np.fromiter(map(bool, reward_times.values), bool)[reward_times.indices])
    times = list(map(reward_times.values.__getitem__, reward_times.indices[rows].tolist()))
    seconds = np.fromiter(chain.from_iterable(map(dict.values, times)), float).astype(np.int64)
    return rows.repeat(np.fromiter(map(len, times), np.int64)), list(chain.from_iterable(times)), seconds
