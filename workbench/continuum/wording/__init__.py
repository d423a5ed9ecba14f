"""How results are put into words, as text and as LaTeX."""
