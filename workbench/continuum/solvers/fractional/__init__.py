"""Guaranteed digits for rough kernels: fractional Brownian motion and its relatives. See docs/rough.md."""
