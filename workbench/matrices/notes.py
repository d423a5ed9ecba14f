"""Telling the user where a result falls short."""

import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from itertools import takewhile

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


class AccuracyWarning(UserWarning):
    """A result is less accurate than its type suggests, or is for entries other than those given.

    >>> import numpy as np
    >>> from workbench.matrices import complete_matrix
    >>> t = np.linspace(0, 1, 41)
    >>> smooth = np.exp(-np.subtract.outer(t, t) ** 2)
    >>> smooth[:16, 25:] = smooth[25:, :16] = np.nan
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     _ = complete_matrix(smooth)
    >>> caught[0].category is AccuracyWarning
    True
    """


def warn(notes: Sequence[str]) -> None:
    """Raise the notes as one warning, at the line of the user's program that led to them."""
    if notes:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        depth = sum(1 for _ in takewhile(lambda file: file.startswith(_PACKAGE_FOLDER), files))
        warnings.warn("; ".join(notes), AccuracyWarning, stacklevel=depth + 1)
