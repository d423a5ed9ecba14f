"""Text to SymPy, in plain, LaTeX, Mathematica and NumPy spelling. Nothing is ever executed.

`tokens` cuts the text up, `names` says what its words are, `grammar` makes a tree, and `meaning` a formula.
Whatever could be read in two ways is refused.
"""

from workbench.formulas.reader.meaning import Reader
from workbench.formulas.reader.tokens import MAX_LENGTH

__all__ = ["MAX_LENGTH", "Reader"]
