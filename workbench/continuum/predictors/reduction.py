"""Conditioning on a half-line and on observations comes first. It leaves a kernel, to be conditioned on plain times."""

import functools

import sympy

from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.predictors.given import Given
from workbench.continuum.predictors.half_lines import predict_from
from workbench.continuum.predictors.observing import observe_all
from workbench.continuum.setting import Setting
from workbench.domains.covers import Span, compare
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions


def hull_of(times: list[sympy.Expr], known: Assumptions) -> Span:
    try:
        ordered = sorted(times, key=functools.cmp_to_key(lambda x, y: compare(x, y, known)))
    except InputError:
        raise InputError("say which times are wanted, as in on='0:1', and assume their order") from None
    return Span(ordered[0], ordered[-1])


def times_in_play(given: Given, wanted: Spans, known: Assumptions) -> Span:
    """An interval that holds the wanted times and all that is given, but for a half-line, which it only touches."""
    hull = hull_of([*given.ends, *(end for span in wanted for end in span)], known)
    if (line := given.half_line) is None:
        return hull if hull.low != hull.high else Span(hull.low, hull.low + 1)
    others = given._replace(half_line=None).ends
    if any(compare(time, line.end, known) == line.direction for time in others):
        raise InputError("nothing else that is given may lie in the half-line")
    far = hull.low if line.direction > 0 else hull.high
    return Span(*(far if far != line.end else far - line.direction, line.end)[:: line.direction])


def reduced(setting: Setting, given: Given) -> Setting:
    """What remains given the half-line and the observations. The setting's one square is `times_in_play`."""
    if (line := given.half_line) is not None:
        ((hull,),) = setting.squares
        found = predict_from(
            line, hull.low if line.direction > 0 else hull.high, setting.kernel, setting.known
        )
        setting = Setting(found.remainder, setting.known, setting.squares, found)
    steps = observe_all(setting, given.observations)
    return steps[-1].remainder if steps else setting
