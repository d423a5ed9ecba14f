"""The graph of a kernel in the continuum, as a picture of its limiting graph."""
