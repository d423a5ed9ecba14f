"""Proofs that a formula is a covariance, or that it is none."""
