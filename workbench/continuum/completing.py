"""Completion and its two verdicts, on any domain that they take: a cover, a junction tree or a band."""

from collections.abc import Sequence
from typing import Any

from workbench.continuum.bands.completion import BandCompletion
from workbench.continuum.bands.questions import CanonicalOnBand, UniqueOnBand, ask, on_band
from workbench.continuum.closed_forms import completion
from workbench.continuum.limits import TIME_LIMIT
from workbench.continuum.questions import canonical, unique
from workbench.continuum.questions.verdicts import Verdict
from workbench.deadline import Deadline
from workbench.domains.regions import as_band
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume


def complete(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    order: Sequence[int] | None = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> completion.Completion | BandCompletion:
    """The canonical completion of a kernel's restriction to the squares of a cover, or to a band.

    `kernel` may be a list with one kernel for each interval. `order` lists the overlaps, from 0, in the order in
    which to join across them; the result does not depend on it. Where no closed form is found, asking for an exact
    value raises NoClosedForm; `evalf` then gives guaranteed digits from a cover, and `approximate` digits from a band.

    >>> complete("min(s,t) + s**2*t**2", "0:3/5, 2/5:1")("1/5", "9/10")
    5857/23750
    >>> complete("1 - abs(s-t)", "abs(s-t) <= 1/2")("1/5", "9/10")
    -23/10 + 3*exp(-2/15)
    """
    if (band := as_band(cover)) is None:
        return completion.complete(kernel, cover, assume, order, time_limit)
    if order is not None:
        raise InputError("a band has no overlaps to put in an order")
    source, known = on_band(kernel, band, assume)
    return BandCompletion(source, band, known, Deadline.of(time_limit))


def is_canonical(
    kernel: Any,
    cover: Any,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """Whether a kernel is the canonical completion of its own restriction to the squares of a cover, or to a band.

    With parameters, "proved" is for all their allowed values, and "refuted" names values at which it fails.

    >>> is_canonical("exp(-θ*abs(s-t))", "0:b, a:1", assume="θ > 0, 0 < a < b < 1").status
    'proved'
    >>> is_canonical("min(s,t) + s^2*t^2", "0:3/5, 2/5:1").status
    'refuted'
    """
    if (band := as_band(cover)) is None:
        return canonical.is_canonical(kernel, cover, assume, time_limit, assume_covariance)
    return ask(CanonicalOnBand, kernel, band, assume, Deadline.of(time_limit), assume_covariance)


def is_unique(
    kernel: Any,
    cover: Any = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> Verdict:
    """Whether only one covariance agrees with the kernel on the squares of the cover, or on the band.

    >>> is_unique("exp(-(s-t)^2)", "0:3/5, 2/5:1").status, is_unique("min(s,t)", "0:3/5, 2/5:1").status
    ('proved', 'refuted')
    """
    if (band := as_band(cover)) is None:
        return unique.is_unique(kernel, cover, assume, time_limit, assume_covariance)
    return ask(UniqueOnBand, kernel, band, assume, Deadline.of(time_limit), assume_covariance)
