"""The estimator of Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022)."""
