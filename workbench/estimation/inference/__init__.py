"""What follows from an estimate: predictions, components, ranges, and their uncertainty."""
