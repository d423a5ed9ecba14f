"""From what users give to a checked partial covariance: the one validator, and the choice of arithmetic."""
