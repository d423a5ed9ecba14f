"""The checker's own formulas, with its tests for zero, for sign and for smoothness. No theory of covariances is here."""
