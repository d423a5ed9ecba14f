"""Dates, clocks and durations as numbers, read alike whether they come from a file or from Python."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
