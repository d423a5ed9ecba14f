"""The theorems about the graph of a kernel."""
