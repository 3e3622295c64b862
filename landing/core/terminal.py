"""Plain-text tables for command output."""

from collections.abc import Iterable, Sequence


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Left-align the first column and right-align the others. No cell is truncated, so scripts can parse it."""
    lines = [headings, *rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others, strict=False)]).rstrip() for line in lines
    )
