"""The checker's own formulas, with its tests for zero, sign and smoothness. No theory of covariances is here."""
