"""Guaranteed digits for kernels with a kink, by Galerkin's method on piecewise polynomials."""
