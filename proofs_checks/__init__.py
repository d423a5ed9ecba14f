"""The claims of the theory, each checked on the public API."""
