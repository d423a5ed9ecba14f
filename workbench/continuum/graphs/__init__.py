"""The graph of a kernel: whether a set is one, and the thinnest that there is."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
