"""Measurements: their layouts, checks, scales and grids, and the pairs of times that they support."""
