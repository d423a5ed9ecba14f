"""Does a kernel have a given graph?

K has the graph Ω if K(u, v) = <u,v>_W whenever W meets every path in Ω from u to v (Waghmare and Panaretos,
*Continuously Indexed Graphical Models*, 2024).
"""

from dataclasses import replace
from typing import Any

from workbench.continuum.graphs.band import BandGraph
from workbench.continuum.graphs.rectangles import UnionGraph, equations_of
from workbench.continuum.limits import TIME_LIMIT
from workbench.continuum.questions.canonical import is_canonical
from workbench.continuum.questions.question import decide
from workbench.continuum.questions.unproved import without_proof
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.reading import on_sets, setting_of
from workbench.continuum.wording.sentences import say
from workbench.deadline import Deadline
from workbench.domains.covers import union
from workbench.domains.regions import Band, Domain, Rectangles, as_band, region
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume


def has_graph(
    kernel: Any,
    domain: Any,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """Whether a cover, a band or a union of rectangles is a graph of the kernel.

    If it is not, the `given` of the witness is a separator across which the separation equation fails.

    >>> import workbench as wb
    >>> has_graph("matern32", wb.domains.band("1/4")).status
    'proved'
    >>> print(*has_graph("triangle", wb.domains.band("1/4")).witness.given)
    [3/8, 5/8]
    """
    deadline = Deadline.of(time_limit)
    if isinstance(domain, str) and any(sign in domain for sign in "<>≤≥"):
        domain = region(domain)
    if not isinstance(domain, Domain):
        # By the separation theorem, K has a cover's graph exactly if it is its own completion from the cover.
        verdict = is_canonical(kernel, domain, assume, deadline, assume_covariance)
        return replace(verdict, claim=say("The squares of the cover make a graph of $K$"))
    source, known, _ = on_sets(kernel, (), assume)
    if (unproved := without_proof(source, say("The domain is a graph of $K$"), None)) is not None:
        return unproved
    if isinstance(domain, Rectangles):
        times = union([side for pair in domain.sides for side in pair], known)
        if (times[0].low, times[-1].high) != domain.interval:
            raise InputError(f"a graph holds the diagonal, but the rectangles do not span {domain.interval}")
        setting = setting_of(source, known, (times,), assume_covariance)
        return decide(UnionGraph(setting, domain.sides, equations_of(domain.sides)), deadline)
    strip = _as_band(domain)
    setting = setting_of(source, known, ((strip.interval,),), assume_covariance)
    return decide(BandGraph(setting, strip.width, strip.interval), deadline)


def _as_band(domain: Domain) -> Band:
    if (strip := as_band(domain)) is None:
        raise InputError("a graph is decided for a cover, a band abs(s - t) <= δ, or a union of rectangles")
    if strip.width == 0:
        raise InputError(
            "a band of width 0 joins no two times; `limiting_graph` says whether every wider one is a graph"
        )
    return strip
