"""Norms in the space of a kernel or of its canonical completion, and the variational formula."""
