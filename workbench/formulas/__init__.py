"""Formulas in s and t: reading them safely, evaluating them, simplifying and printing them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
