"""Is a formula a covariance? The search for a proof, and for a negative variance."""
