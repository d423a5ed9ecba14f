"""The certificate checker: all that must be trusted for a verdict, a closed form or a guaranteed digit to be right.

It imports neither SymPy nor any part of the search. `algebra` has its own formulas, with tests for zero and for
sign. `rules` has one theorem in each file. What it cannot prove, it rejects.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
