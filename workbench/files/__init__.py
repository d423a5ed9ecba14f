"""Read and write users' tables: matrices, long tables of measurements and wide tables of curves.

`formats` turns a file into a `sheet` of cells, `numerals` and `times` turn cells into numbers, and `matrices` and
`curves` find the table among them. `writing`, `results` and `cases` write.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
