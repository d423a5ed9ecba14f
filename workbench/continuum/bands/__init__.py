"""Completion from a band |s - t| ≤ δ (Krein's extension problem), and the verdicts on it."""
