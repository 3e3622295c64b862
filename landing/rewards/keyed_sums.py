"""Integer sums by key, in arrays. A dictionary takes ten times as long for each row."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, NamedTuple

lazy import numpy as np

lazy from learner.stats.arrays import Ints

MAX_PENDING_ROWS = 200_000  # Above this, rows with equal keys are merged, which bounds the memory.
MAX_DENSE_CELLS_PER_ROW = 4  # Up to this, a cell for each possible key is faster than sorting.

type Columns = Sequence[Ints | int]  # An integer stands for a constant column.


class EncodedColumn(NamedTuple):
    """Row i holds `values[indices[i]]`, so that Python examines a repeated value once."""

    values: Sequence[Any]
    indices: "Ints"  # noqa: UP037  # NamedTuple evaluates it, which would import numpy.

    def decode_numbers(self, dtype: type = int) -> Any:
        return np.array(self.values, dtype)[self.indices]


class Codes(defaultdict[Any, int]):
    """Numbers each distinct value, so that it can be part of a key."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def encode_values(self, values: Sequence[Hashable]) -> Ints:
        return np.fromiter(map(self.__getitem__, values), np.int64, len(values))

    def encode_column(self, column: EncodedColumn) -> Ints:
        return self.encode_values(column.values)[column.indices]

    def decode_values(self, codes: Ints) -> list[Any]:
        return list(map(list(self).__getitem__, codes.tolist()))


class KeyedSums:
    def __init__(self, key_count: int, value_count: int) -> None:
        self._key_count = key_count
        self._parts = [np.zeros((key_count + value_count, 0), np.int64)]
        self._pending_count = 0

    def add_rows(self, keys: Columns, values: Columns) -> None:
        self._parts.append(part := _stack_columns([*keys, *values]))
        self._pending_count += part.shape[1]
        if self._pending_count > max(MAX_PENDING_ROWS, self._parts[0].shape[1]):
            self.compute_sums()

    def compute_sums(self) -> Ints:
        """Return the key columns and then the value columns, for each key with a sum that is not zero, by key."""
        if self._pending_count:
            table = np.concatenate(self._parts, axis=1)
            table = _stack_columns(sum_by_key(list(table[: self._key_count]), list(table[self._key_count :])))
            self._parts, self._pending_count = [table], 0
        return self._parts[0]

    def select_sums(self, first_key: int) -> Ints:
        """Return the part of `compute_sums` whose first key is `first_key`, without that column."""
        table = self.compute_sums()
        return table[1:, slice(*np.searchsorted(table[0], [first_key, first_key + 1]))]


def sum_by_key(keys: Sequence[Ints], values: Sequence[Ints]) -> list[Ints]:
    """Return the columns of the distinct keys in order, and then those of the sums. Keys without a sum are left out."""
    if not len(values[0]):
        return [*keys, *values]
    minima = [int(key.min()) for key in keys]
    shape = [int(key.max()) - minimum + 1 for key, minimum in zip(keys, minima, strict=True)]
    if (cell_count := math.prod(shape)) >= 2**63:
        raise OverflowError(f"Keys of shape {shape} do not fit into one integer.")
    packed = keys[0] - minima[0]
    for key, minimum, size in zip(keys[1:], minima[1:], shape[1:], strict=True):
        packed *= size
        packed += key
        packed -= minimum

    if cell_count <= MAX_DENSE_CELLS_PER_ROW * len(packed):
        sums = np.zeros((len(values), cell_count), np.int64)
        for row, value in zip(sums, values, strict=True):
            np.add.at(row, packed, value)
        distinct = kept = np.flatnonzero(sums.any(axis=0))
    else:
        order = packed.argsort()
        packed = packed[order]
        ends = np.flatnonzero(np.append(packed[1:] != packed[:-1], True))
        sums = np.diff([value[order].cumsum()[ends] for value in values], prepend=0)
        distinct = packed[ends[kept := np.flatnonzero(sums.any(axis=0))]]
    offsets = np.unravel_index(distinct, shape)
    return [*(offset + minimum for offset, minimum in zip(offsets, minima, strict=True)), *sums[:, kept]]


def _stack_columns(columns: Columns) -> Ints:
    table = np.empty((len(columns), np.broadcast(*columns).size), np.int64)
    for row, column in zip(table, columns, strict=True):
        row[:] = column
    return table
