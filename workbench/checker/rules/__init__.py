"""The theorems on which certificates rest, one in each file."""
