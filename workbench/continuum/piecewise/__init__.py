"""Cells of the time axis, and the formula that a kernel has on each pair of them."""
