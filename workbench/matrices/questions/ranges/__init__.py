"""The least and greatest value of an entry over all completions."""
