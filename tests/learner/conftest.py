import numpy as np
import pytest

from learner.histograms import DELAY_BINS, Histograms


@pytest.fixture(scope="session")
def build_histograms():
    """Return a function that builds `Histograms` from rows of (action, context, start, end, reward, count)."""

    def build_from_rows(rows, delays=None):
        actions = tuple(dict.fromkeys(row[0] for row in rows))
        segments = tuple({str(row[1]): row[1] for row in rows}.values())
        start, end, reward, count = np.array([row[2:] for row in rows], dtype=float).reshape(-1, 4).T
        return Histograms(
            actions=actions,
            segments=segments,
            action=np.array([actions.index(row[0]) for row in rows], dtype=np.int64),
            segment=np.array([segments.index(row[1]) for row in rows], dtype=np.int64),
            start=start,
            end=end,
            reward=reward,
            count=count,
            inverse=count * len(actions),
            inverse_square=count * len(actions) ** 2,
            delays=np.zeros(DELAY_BINS) if delays is None else delays,
        )

    return build_from_rows
