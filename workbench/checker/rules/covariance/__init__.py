"""Proofs that a formula is a covariance, or that it is none.

A construction is a tree of steps. Each step names a theorem; the theorem's file verifies its hypotheses and
returns the formula that it shows to be a covariance. `square` holds what all of them share, `constructions`
lists them, and `proofs` compares the result with the kernel.
"""
