"""For which values of its parameters a claim holds."""
