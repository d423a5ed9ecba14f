"""The graph of a known covariance matrix, from the blocks of its precision operator matrix."""
