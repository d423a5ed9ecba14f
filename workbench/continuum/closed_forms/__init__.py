"""Completions and conditional covariances as kernels.

The solvers propose predictors, and the checker works out from them the formulas and the regions on which they hold.
This package arranges that, splits into cases where an order depends on the parameters, and presents the result.
"""
