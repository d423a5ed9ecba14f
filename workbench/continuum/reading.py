"""From what the user gives to a kernel and its sets of times, all in the same symbols."""

from typing import Any

import sympy

from workbench.continuum import proofs
from workbench.continuum.partial import PartialCovariance, partial_covariance
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.setting import Setting
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree, Cover, Span, read_point_set
from workbench.domains.regions import Domain
from workbench.domains.trees import JunctionTree
from workbench.domains.trees import cover as read_cover
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.kernels.core import Kernel
from workbench.kernels.sources import kernel as read_kernel

MAX_SEARCHED_INTERVALS = 200


def on_cover(source: Any, cover: Any, assume: Assume, deadline: Deadline) -> tuple[Kernel, Cover]:
    """`on_cliques`, for work that needs a cover by intervals."""
    kernel, omega = on_cliques(source, cover, assume, deadline)
    if not isinstance(omega, Cover):
        raise InputError(f"a cover by intervals is needed here, and {omega!s:.200} is none")
    return kernel, omega


def on_cliques(
    source: Any, cover: Any, assume: Assume, deadline: Deadline
) -> tuple[Kernel, Cover | JunctionTree]:
    """A kernel (or a list with one for each interval) and a cover, which carries all the assumptions."""
    if isinstance(cover, Domain):
        raise InputError(
            "a cover is needed here, as in 0:3/5,2/5:1; largest_serrated finds one inside a region"
        )
    if isinstance(source, list | tuple):
        cover = read_cover(cover, assume)
        source = partial_covariance(source, cover, assume, deadline.part(1 / 2))
    if cover is None and not isinstance(source, PartialCovariance):
        raise InputError("a cover is needed, as in 0:3/5,2/5:1")
    given = source.assumptions & Assumptions.read(assume) if isinstance(source, Kernel) else assume
    omega = read_cover(source.cover if cover is None else cover, given)
    kernel = source if isinstance(source, Kernel) else read_kernel(source, omega.assumptions)
    omega = read_cover(omega, kernel.assumptions)
    if len(omega) > MAX_SEARCHED_INTERVALS:
        raise InputError(
            f"the cover has {len(omega)} intervals; the limit for exact work is {MAX_SEARCHED_INTERVALS}"
        )
    return kernel, omega


def listed_cliques(cover: CliqueTree) -> list[Any]:
    """The cover as a certificate gives it: by its intervals, or else with a list of them for each clique."""
    if isinstance(cover, Cover):
        return proofs.intervals(cover.intervals)
    return [proofs.intervals(clique) for clique in cover.cliques]


def on_sets(source: Any, sets: tuple[Any, ...], assume: Assume) -> tuple[Kernel, Assumptions, list[Spans]]:
    """A kernel, all the assumptions, and some sets of points and intervals."""
    known = Assumptions.read(assume)
    kernel = source if isinstance(source, Kernel) else read_kernel(source, known)
    known, read = kernel.assumptions & known, []
    for points in sets:
        spans, known = read_point_set(points, known)
        read.append(spans)
    return kernel, known, read


def setting_of(
    kernel: Kernel, known: Assumptions, squares: tuple[Spans, ...], is_asserted: bool = False
) -> Setting:
    """A kernel that the workbench derived brings its `derivation`, from which its validity follows."""
    return Setting(
        known.adopt(kernel.expression), known, squares, getattr(kernel, "derivation", None), is_asserted
    )


def times_of(kernel: Kernel) -> Spans:
    """The kernel's own `domain` if it has one, and otherwise the times from 0 to 1."""
    return getattr(kernel, "domain", (Span(sympy.S.Zero, sympy.S.One),))
