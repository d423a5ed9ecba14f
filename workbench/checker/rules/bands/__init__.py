"""The theorems about a covariance that is known on a band |s - t| ≤ δ (Krein's extension problem)."""
