"""Rules for kernels that are analytic on each side of the diagonal, and have a kink along it."""
