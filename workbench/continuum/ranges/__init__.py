"""The range of an entry over all completions."""
