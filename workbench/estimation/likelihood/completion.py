"""Moving an estimate off Ω towards the canonical completion of what it is on Ω."""

from itertools import pairwise

import numpy as np

from workbench.estimation.data.arrays import Floats, Mask
from workbench.estimation.data.support import serrated_hull
from workbench.estimation.likelihood import tuning


def completed_region(supported: Mask) -> Mask:
    """The entries that the canonical completion keeps: Ω, with its holes filled if they are few.

    A node at which nobody was seen keeps its covariances with the nodes up to the next seen ones.
    """
    seen = supported.diagonal()
    hull = serrated_hull(supported)
    among_seen = np.outer(seen, seen)
    known = (
        hull if np.sum(hull & among_seen) <= (1 + tuning.MOST_HOLES) * supported.sum() else supported.copy()
    )
    edges = np.unique(np.r_[0, np.flatnonzero(seen), len(seen) - 1])
    for first, last in pairwise(edges):
        if not seen[first : last + 1].all():
            known[first : last + 1, first : last + 1] = True
    return known


def canonical(covariance: Floats, known: Mask, blur: float) -> Floats:
    """The canonical completion from the `known` entries, with a share `blur` of each variance added meanwhile.

    The exact completion would magnify the finest detail, which is the least certain.
    """
    from workbench.matrices import completion_report

    if known.all():
        return covariance
    variances = covariance.diagonal()
    added = np.diag(blur * (variances + tuning.BLUR_FLOOR * variances.mean()))
    return completion_report(np.where(known, covariance + added, np.nan)).matrix - added
