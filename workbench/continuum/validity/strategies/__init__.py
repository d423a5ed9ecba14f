"""Ways to recognise a covariance. Each proposes steps for a formula, which is meant for s < t."""
