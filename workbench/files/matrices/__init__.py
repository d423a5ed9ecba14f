"""Partial matrices, with the labels and the marks that are printed around them."""
