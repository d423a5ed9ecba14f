"""Norms in the space of a kernel or of its canonical completion, and the variational formula."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
