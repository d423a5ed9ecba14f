"""Enclosures of predictions for kernels that behave like a power of |s - t| at the diagonal. See docs/rough.md."""
