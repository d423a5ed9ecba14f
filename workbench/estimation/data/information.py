"""Fisher's information for a free change B Δ Bᵀ of a Gaussian covariance.

A subject with precision P contributes ½ tr(M Δ M Δ), where M = Bᵀ P B. The unknowns are the entries of the
symmetric matrix Δ on and below its diagonal, in the order of `numpy.tril_indices`.
"""

import numpy as np

from workbench.estimation.data.arrays import Floats


def entry_weights(size: int) -> Floats:
    """1 for an unknown that stands twice in Δ, and ½ for one on the diagonal."""
    later, earlier = np.tril_indices(size)
    return np.where(later == earlier, 0.5, 1.0)


def entry_information(products: Floats, size: int) -> Floats:
    """The information, from the sum over subjects of m mᵀ, where m lists the lower triangle of M."""
    later, earlier = np.tril_indices(size)
    position = np.zeros((size, size), dtype=np.intp)
    position[later, earlier] = position[earlier, later] = np.arange(len(later))
    # The information between the entries (a, b) and (c, d) is M_ac M_bd + M_ad M_bc.
    straight = products[position[np.ix_(later, later)], position[np.ix_(earlier, earlier)]]
    crossed = products[position[np.ix_(later, earlier)], position[np.ix_(earlier, later)]]
    return (straight + crossed) * np.outer(entry_weights(size), entry_weights(size))
