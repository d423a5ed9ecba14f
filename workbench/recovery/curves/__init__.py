"""The graph of a process from sampled curves, by regressing each point on a few others."""
