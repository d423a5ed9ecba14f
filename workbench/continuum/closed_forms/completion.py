"""The canonical completion K⋆ of a kernel's restriction to the squares of a cover (Waghmare and Panaretos 2022)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from workbench.arguments import whole_number
from workbench.continuum.admission import ASSUMPTION, admitted
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.joining import Joining, without_formulas
from workbench.continuum.closed_forms.patched import Patched, fine_grid
from workbench.continuum.digits import of_completion
from workbench.continuum.evidence import Evidence, completion_evidence
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.obstacles import ONLY_NUMBERS, Obstacle
from workbench.continuum.partial import PartialCovariance
from workbench.continuum.reading import on_cliques, setting_of
from workbench.deadline import Deadline
from workbench.domains.covers import Cover
from workbench.domains.trees import JunctionTree
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume
from workbench.kernels import NumericalKernel
from workbench.kernels.core import Kernel
from workbench.matrices import completion_report


class Completion(Patched):
    """K⋆, a kernel on the union of the `cover`. Off Ω it has one formula on each of its `regions`.

    >>> print(complete("1 - abs(s-t)", "0:3/5, 2/5:1"))
    K⋆(s,t), for s ≤ t:
      on Ω:
        1 - abs(s - t)
      0 ≤ s < 2/5, 3/5 < t ≤ 1:
        ...
    """

    name, elsewhere_is = "K⋆", "on Ω"

    def __init__(
        self, source: Kernel, cover: Cover | JunctionTree, order: tuple[int, ...], deadline: Deadline
    ) -> None:
        self.cover, self.source, known = cover, source, cover.assumptions
        domain = cover.times()
        if isinstance(source, NumericalKernel):
            self._setting = None
            super().__init__(
                without_formulas(cover, ONLY_NUMBERS), sympy.nan, domain, known, deadline, (ASSUMPTION,)
            )
            return
        self._setting = setting = setting_of(source, known, cover.cliques)
        is_partial = isinstance(source, PartialCovariance)
        assumed = admitted(setting, deadline).assumed + getattr(source, "unproved", ())
        self.derivation = joining = Joining(setting, cover, order, is_whole=not is_partial)
        super().__init__(joining, setting.kernel, domain, known, deadline, assumed)

    def subs(self, **values: Any) -> "Completion":
        """The completion for these values of some parameters, worked out afresh in case they are special.

        >>> complete("1 - abs(s-t)", "0:b, a:1").subs(a="2/5", b="3/5")("1/5", "9/10")
        11/30
        """
        chosen = self._parameter_values(values)
        cliques = [[span.subs(chosen) for span in clique] for clique in self.cover.cliques]
        squares = self.source.formulas if isinstance(self.source, PartialCovariance) else [self._elsewhere]
        kernels = [Kernel(formula, self.assumptions).subs(**values) for formula in squares]
        return complete(kernels if len(kernels) > 1 else kernels[0], cliques, kernels[0].assumptions)

    def approximate(self, first: Any, second: Any, points: int = 65) -> Evidence:
        """High-precision values on four refining grids, the finest with about `points` on each overlap.

        >>> round(float(complete("fractional_brownian", "0:3/5, 2/5:1").approximate(0.2, 0.9)), 3)
        0.17...
        """
        x, y, sizes = self._grid_request(first, second, points)
        if not (self._holds(x) and self._holds(y)):
            self._outside(x, y)
        kernel = self.source if self._setting is None else Kernel(self._elsewhere)
        return completion_evidence(kernel, self.cover, x, y, sizes)

    def _shown_elsewhere(self) -> str:
        return str(self.source) if self._setting is None else super()._shown_elsewhere()

    def _on_a_grid(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        times = self._snapped(times)
        overlaps = dict.fromkeys(span for p in range(len(self.cover) - 1) for span in self.cover.shared(p))
        grid = np.union1d(times, fine_grid(overlaps, times))
        partial = np.full((len(grid), len(grid)), np.nan)
        for clique in self.cover.cliques:
            rows = np.flatnonzero(
                np.any([(float(a) <= grid) & (grid <= float(b)) for a, b in clique], axis=0)
            )
            partial[np.ix_(rows, rows)] = self.source.float_matrix(grid[rows])
        if np.isnan(np.diagonal(partial)).any():
            self._outside(*[grid[np.isnan(np.diagonal(partial))][0]] * 2)
        wanted = np.searchsorted(grid, times)
        return completion_report(partial).matrix[np.ix_(wanted, wanted)]

    def _enclosed(self, x: sympy.Expr, y: sympy.Expr, digits: int, deadline: Deadline) -> Bounds | Obstacle:
        if self._setting is None:
            return ONLY_NUMBERS
        return attempt(deadline, of_completion, self._setting, self.cover, x, y, digits)


def complete(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    order: Sequence[int] | None = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> Completion:
    """`completing.complete`, for a cover or a junction tree."""
    deadline = Deadline.of(time_limit)
    source, omega = on_cliques(kernel, cover, assume, deadline)
    overlaps = range(len(omega) - 1)
    joins = tuple(
        whole_number(p, "an overlap in the order", 0) for p in (overlaps if order is None else order)
    )
    if sorted(joins) != list(overlaps):
        raise InputError(f"the order must list each of the overlaps 0 to {len(omega) - 2} once")
    return Completion(source, omega, joins, deadline)
