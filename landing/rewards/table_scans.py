"""Read the visits and the stored aggregates into a delta, in chunks.

The database joins the cells of a chunk into a few long strings. That takes a fifth of the time of fetching rows, and
does not hold the GIL, so another thread can sum the previous chunk.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from io import BytesIO
from typing import Any

from django.db import connection
from django.db.models import Aggregate, QuerySet, TextField
from django.db.models.expressions import RawSQL
lazy import numpy as np

from landing.rewards import visit_tags
from landing.rewards.bins import AggregateDelta
from landing.rewards.keyed_sums import Codes, EncodedColumn
from landing.rewards.models import DailyAggregate, Visit, VisitAggregate
lazy from learner.stats.arrays import Ints

CHUNK_SIZE = 100_000  # ids of visits in one chunk

type ChunkHandler = Callable[[AggregateDelta], int]  # adds a chunk to the delta, and returns its number of visits

# A probability travels as a fixed-point integer, which is exact from _MIN_EXACT_PROBABILITY up.
_FIXED_POINT_SCALE, _MIN_EXACT_PROBABILITY = 2.0**62, 2.0**-9
_SCALED = f"probability * {_FIXED_POINT_SCALE:.1f}"
_OUTCOME_FIELDS = ("stage", "bonus", "delay", "reward_times", "is_return", "remainder")
_USUAL_OUTCOME = "[0,0.0,null,null,false,0]"
# Fields that travel together as one array have few distinct combinations.
_ORIGIN_FIELDS = ("segment", *visit_tags.NAMES)
_BIN_GROUP_FIELDS, _DAILY_GROUP_FIELDS = ("segment", "stage", "bonus"), ("dimension", "date", "event")


def iterate_chunks(
    visits: QuerySet[Visit], bins: QuerySet[VisitAggregate], daily_counts: QuerySet[DailyAggregate]
) -> Iterator[ChunkHandler]:
    """The tables are read in step. Their ids all grow with time, so most sums cancel early and free their memory."""
    id_ranges = [_find_id_range(queryset.model) for queryset in (bins, daily_counts)]
    chunk_count = max(math.ceil(len(visit_ids := _find_id_range(Visit)) / CHUNK_SIZE), 1)
    scans: list[tuple[QuerySet[Any], range, Sequence[str], Callable[..., int]]] = [
        (visits, visit_ids, _build_visit_sql(), _add_visits),
        (bins, id_ranges[0], _build_bin_sql(), _subtract_bins),
        (daily_counts, id_ranges[1], _build_daily_sql(), _subtract_daily_counts),
    ]
    for index in range(chunk_count):
        for queryset, ids, expressions, handler in scans:
            start, stop = (ids.start + len(ids) * boundary // chunk_count for boundary in (index, index + 1))
            if texts := _read_texts(queryset.filter(pk__gte=start, pk__lt=stop), expressions):
                yield partial(handler, texts)


def _find_id_range(model: Any) -> range:
    ids = model.objects.order_by("pk").values_list("pk", flat=True)
    return range(ids.first() or 0, (ids.last() or 0) + 1)


def _read_texts(queryset: QuerySet[Any], expressions: Sequence[str]) -> list[str]:
    """Return a string with a line for each row for each of the SQL `expressions`, or nothing if there is no row."""
    template = "group_concat(%(expressions)s, '\n')"
    if connection.vendor == "postgresql":
        template = "string_agg(%(expressions)s::text, '\n')"
    aggregates = {
        f"column_{index}": Aggregate(RawSQL(sql, []), template=template, output_field=TextField())
        for index, sql in enumerate(expressions)
    }
    texts = list(queryset.aggregate(**aggregates).values())
    return [] if texts[0] is None else texts


def _build_array_sql(*columns: str) -> str:
    return f"{'json_array' if connection.vendor == 'sqlite' else 'json_build_array'}({', '.join(columns)})"


def _encode_lines(text: str) -> tuple[list[str], Ints]:
    """Return the distinct lines, and the index of each line among them."""
    indices = np.fromiter(map((codes := Codes()).__getitem__, BytesIO(f"{text}\n".encode())), np.int64)
    return b"".join(codes).decode().split("\n")[:-1], indices


def _decode_arrays(text: str, names: Sequence[str], default: str = "") -> dict[str, EncodedColumn]:
    """Each line of `text` is a JSON array of the values of `names`. An empty line stands for `default`."""
    lines, indices = _encode_lines(text)
    rows = json.loads(f"[{','.join([line or default for line in lines])}]")
    return {name: EncodedColumn(values, indices) for name, values in zip(names, zip(*rows, strict=True), strict=True)}


def _decode_strings(text: str) -> EncodedColumn:
    """No stored action or report key contains a line break."""
    return EncodedColumn(*_encode_lines(text))


def _decode_integers(text: str) -> Ints:
    return np.fromstring(text, np.int64, sep="\n")


def _build_visit_sql() -> list[str]:
    is_sqlite = connection.vendor == "sqlite"
    # SQLite's cast rounds down. PostgreSQL's rounds to the nearest integer, and then the remainder is negative.
    whole = f"CAST({_SCALED} AS BIGINT)"
    remainder = f"CAST(({_SCALED} - {whole}) * {_FIXED_POINT_SCALE:.1f} AS BIGINT)"
    reward_times = "json(reward_times)" if is_sqlite else "reward_times"
    outcome = _build_array_sql("stage", "bonus", "delay", reward_times, "is_return", remainder)
    is_usual = "stage = 0 AND bonus = 0 AND delay IS NULL AND reward_times IS NULL AND NOT is_return"
    return [
        *("campaign_id", "CAST(at AS BIGINT)" if is_sqlite else "CAST(floor(at) AS BIGINT)", whole, "action"),
        _build_array_sql(*_ORIGIN_FIELDS),
        f"CASE WHEN {is_usual} AND probability >= {_MIN_EXACT_PROBABILITY} THEN '' ELSE CAST({outcome} AS TEXT) END",
    ]


def _add_visits(texts: Sequence[str], delta: AggregateDelta) -> int:
    campaigns, seconds, whole = map(_decode_integers, texts[:3])
    actions, origins, outcomes = texts[3:]
    columns = _decode_arrays(origins, _ORIGIN_FIELDS) | _decode_arrays(outcomes, _OUTCOME_FIELDS, _USUAL_OUTCOME)
    probabilities = (whole + columns["remainder"].decode_numbers() / _FIXED_POINT_SCALE) / _FIXED_POINT_SCALE
    delta.add_visit_columns(campaigns, seconds, probabilities, columns | {"action": _decode_strings(actions)})
    return len(campaigns)


def _build_bin_sql() -> list[str]:
    integers = ("campaign_id", "span", "start", "count", "inverse", "inverse_square")
    return ["action", _build_array_sql(*_BIN_GROUP_FIELDS), *integers]


def _subtract_bins(texts: Sequence[str], delta: AggregateDelta) -> int:
    columns = {"action": _decode_strings(texts[0])} | _decode_arrays(texts[1], _BIN_GROUP_FIELDS)
    campaigns, spans, starts, *sums = map(_decode_integers, texts[2:])
    delta.subtract_bins(campaigns, spans, starts, columns, sums)
    return 0


def _build_daily_sql() -> list[str]:
    return ["campaign_id", "key", _build_array_sql(*_DAILY_GROUP_FIELDS), "count"]


def _subtract_daily_counts(texts: Sequence[str], delta: AggregateDelta) -> int:
    campaigns, keys, groups, counts = texts
    columns = {"key": _decode_strings(keys)} | _decode_arrays(groups, _DAILY_GROUP_FIELDS)
    delta.subtract_daily_counts(_decode_integers(campaigns), columns, _decode_integers(counts))
    return 0
