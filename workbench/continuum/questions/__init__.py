"""The yes-or-no questions about a kernel. Each is a short argument made of predictions, which the checker verifies."""
