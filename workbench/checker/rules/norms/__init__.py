"""The theorems about norms, and the range of an entry."""
