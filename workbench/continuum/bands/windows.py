"""A kernel on a band, and the stretches of time on which it is shown to be a covariance.

A formula need be a covariance only on each window [a, a + δ]: 1 - |s - t| is none on [0, 5], but is one on its windows.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy

from workbench.checker.rules.bands.windows import Windows
from workbench.continuum import proofs
from workbench.continuum.admission import admitted
from workbench.continuum.limits import attempt
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.setting import Setting
from workbench.deadline import Deadline
from workbench.domains.covers import Span
from workbench.domains.regions import Band
from workbench.errors import InputError

# A stretch is this many windows long. More than one leaves room to show that the completion is not unique.
_STRETCH = sympy.Rational(5, 4)
# Each stretch costs a proof of validity. If no choice of them is proved, some windows are searched for a fault.
_MOST_STRETCHES, _WINDOWS_SEARCHED = 40, 9


@dataclass(frozen=True)
class Banded:
    """The squares of the `setting` are stretches of the `band`'s times.

    If the kernel is proved to depend on the lag alone within the band, `lags` are those at which its formula changes.
    It `is_proved` to be a covariance on every window, or else that is assumed.
    """

    setting: Setting
    band: Band
    lags: tuple[sympy.Expr, ...] | None = None
    is_proved: bool = False

    @property
    def is_on_the_whole_interval(self) -> bool:
        return self.setting.squares == ((self.band.interval,),)

    def fields(self) -> proofs.Json:
        """The band and the stretches, for a certificate."""
        return {
            "width": proofs.text(self.band.width),
            "on": proofs.ends(self.band.interval),
            "stretches": proofs.intervals(stretch for (stretch,) in self.setting.squares),
            "lags": None if self.lags is None else [proofs.text(lag) for lag in self.lags],
        }

    def on(self, stretches: Spans) -> "Banded":
        """The same kernel and band, with other stretches."""
        return replace(self, setting=replace(self.setting, squares=tuple((x,) for x in stretches)))


def banded(setting: Setting, band: Band, deadline: Deadline) -> Banded:
    """With the longest stretches that can be proved. InputError if the kernel is no covariance on a window."""
    whole, (low, high) = Banded(setting, band).on((band.interval,)), band.interval
    if high - low <= band.width:
        return replace(whole, is_proved=admitted(whole.setting, deadline).is_proved)
    unrefuted = []
    for candidate in _candidates(whole, deadline):
        with contextlib.suppress(InputError):
            if admitted(candidate.setting, deadline.part(1 / 2)).is_proved:
                return replace(candidate, is_proved=True)
            unrefuted.append(candidate)
    if unrefuted:
        return unrefuted[0]
    starts = (low + (high - low - band.width) * k / (_WINDOWS_SEARCHED - 1) for k in range(_WINDOWS_SEARCHED))
    searched = whole.on(tuple(Span(start, start + band.width) for start in starts))
    admitted(searched.setting, deadline)
    return searched


def _candidates(whole: Banded, deadline: Deadline) -> Iterator[Banded]:
    """Choices of stretches that are enough, the longest first."""
    yield whole
    (low, high), width = whole.band.interval, whole.band.width
    length = min(_STRETCH * width, high - low)
    lags = attempt(deadline, _lags_if_stationary, whole)
    if not isinstance(lags, Obstacle):
        for reach in (length, width):
            yield replace(whole, lags=lags).on((Span(low, low + reach),))
    elif (count := int(sympy.ceiling((high - low - length) / (length - width)))) < _MOST_STRETCHES:
        starts = [*(low + k * (length - width) for k in range(count)), high - length]
        yield whole.on(tuple(Span(start, start + length) for start in starts))


def lags_within(whole: Banded) -> tuple[sympy.Expr, ...]:
    """The lags, less than the band's width, at which the kernel's formula changes."""
    problem = whole.setting.problem
    lags = (lag * problem.sample.sign(lag) for lag in problem.pieces.lags if problem.sample.sign(lag))
    return tuple(
        lag for lag in problem.sample.sorted(lags) if problem.sample.order(lag, whole.band.width) < 0
    )


def _lags_if_stationary(whole: Banded) -> tuple[sympy.Expr, ...] | Obstacle:
    claim = replace(whole, lags=(lags := lags_within(whole))).fields()
    return (
        whole.setting.problem.check(lambda scope: Windows(claim, scope).require_stationary(claim["lags"]))
        or lags
    )
