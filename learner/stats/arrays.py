"""Array types, grouped sums and normalization."""

import math

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Mask = NDArray[np.bool_]


def sum_by_index(indices: tuple[Ints, ...], shape: tuple[int, ...], *columns: Floats) -> list[Floats]:
    """Sum each of `columns` into an array of `shape`. `indices` has each row's index on each axis."""
    flat_index = indices[0]
    for index, size in zip(indices[1:], shape[1:], strict=True):
        flat_index = flat_index * size + index
    return [np.bincount(flat_index, column, math.prod(shape)).astype(float).reshape(shape) for column in columns]


def sum_by_label(labels: Ints, values: Floats, label_count: int) -> Floats:
    """Sum the rows of `values` that share a label, for the labels 0 to `label_count` - 1."""
    width = math.prod(values.shape[1:])
    flat_index = (labels[:, None] * width + np.arange(width)).ravel()
    return sum_by_index((flat_index,), (label_count * width,), values.ravel())[0].reshape(
        label_count, *values.shape[1:]
    )


def safe_divide(numerator: Floats | Mask, denominator: Floats) -> Floats:
    """Return `numerator / denominator`, and 0 where `denominator` is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))


def split_equally(mask: Mask) -> Floats:
    """Return equal weights where `mask` is true, and 0 elsewhere."""
    return mask / float(mask.sum())


def softmax(scores: Floats) -> Floats:
    """Normalize exp(`scores`) over all axes. Unlike scipy's, it adds nothing to a process's import time."""
    weights: Floats = np.exp(scores - scores.max())
    return weights / float(weights.sum())
