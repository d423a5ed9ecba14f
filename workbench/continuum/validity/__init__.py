"""Is a formula a covariance? The search for a proof, and for a negative variance.

`search` holds the two entry points. A proof is put together by a `prover`, which tries the strategies in
`strategies/` and keeps only the steps that the checker accepts.
"""
