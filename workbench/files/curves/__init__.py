"""Measurements of subjects over time, in long tables and in wide ones."""
