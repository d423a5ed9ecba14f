"""The completion of greatest determinant, for patterns that are not chordal."""
