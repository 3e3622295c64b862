"""Durations in seconds."""

HOUR = 3600
DAY = 86_400
