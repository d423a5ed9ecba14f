"""The certificate checker: all that must be trusted for a verdict to be right.

It imports neither SymPy nor any part of the search. It has its own formulas (`terms`), zero test (`zeros`)
and sign test (`signs`), and builds on them the pieces of a kernel (`pieces`), functionals (`functionals`),
constructions of covariances (`constructions`) and the claims (`claims`). What it cannot prove, it rejects.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
