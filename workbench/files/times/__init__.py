"""Dates, clocks and durations in a file, as numbers."""
