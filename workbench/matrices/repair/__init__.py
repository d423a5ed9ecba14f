"""Floats that are no covariance: a valid matrix within their rounding or, on request, the nearest one."""
