"""Named kernels. Each is only a formula: nothing else in the workbench knows their names."""

from dataclasses import dataclass, field

import sympy

from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.parsing import exact
from workbench.formulas.reader import Reader
from workbench.formulas.reader.names import resolved
from workbench.formulas.vocabulary import LAG, s, t


@dataclass(frozen=True)
class Entry:
    """A formula with the default values of its parameters, and the ranges that they must lie in."""

    description: str
    formula: str
    defaults: dict[str, str] = field(default_factory=dict)
    assume: str = ""


def _integrated_brownian(x: str, y: str) -> str:
    return f"min({x},{y})^2*(3*max({x},{y}) - min({x},{y}))/6"


_S_START, _T_START = "max(0,s-w)", "max(0,t-w)"
_LEGENDRE = (
    "1 + 3*(2*s-1)*(2*t-1)/2 + 5*(6*s^2-6*s+1)*(6*t^2-6*t+1)/4"
    " + 7*(20*s^3-30*s^2+12*s-1)*(20*t^3-30*t^2+12*t-1)/8"
)
_LENGTH = {"l": "1"}, "l > 0"

CATALOGUE = {
    "brownian": Entry("Brownian motion", "min(s,t)"),
    "brownian_bridge": Entry("Brownian bridge on [0, 1]", "min(s,t) - s*t"),
    "integrated_brownian": Entry("Integral of Brownian motion", _integrated_brownian("s", "t")),
    "windowed_brownian": Entry(
        "Integral of Brownian motion over [max(0, t - w), t]",
        f"{_integrated_brownian('s', 't')} - {_integrated_brownian('s', _T_START)}"
        f" - {_integrated_brownian(_S_START, 't')} + {_integrated_brownian(_S_START, _T_START)}",
        {"w": "1/2"},
        "w > 0",
    ),
    "fractional_brownian": Entry(
        "Fractional Brownian motion with Hurst index H",
        "(abs(s)^(2*H) + abs(t)^(2*H) - abs(s-t)^(2*H))/2",
        {"H": "3/4"},
        "0 < H < 1",
    ),
    "brownian_plus_quadratic": Entry("Brownian motion plus a random multiple of t²", "min(s,t) + s^2*t^2"),
    "vanishing_brownian": Entry("Brownian motion times t - 1/2", "(s-1/2)*(t-1/2)*min(s,t)"),
    "exponential": Entry("Ornstein-Uhlenbeck process", "exp(-abs(s-t)/l)", *_LENGTH),
    "exponential_plus_constant": Entry(
        "Ornstein-Uhlenbeck process plus a random level", "exp(-abs(s-t)) + 1"
    ),
    "two_exponentials": Entry("Sum of two Ornstein-Uhlenbeck processes", "exp(-abs(s-t)) + exp(-2*abs(s-t))"),
    "damped_cosine": Entry(
        "Damped oscillation", "exp(-abs(s-t)/l)*cos(w*(s-t))", {"l": "1", "w": "1"}, "l > 0, w > 0"
    ),
    "matern": Entry(
        "Matérn, any smoothness nu",
        "2^(1-nu)/gamma(nu) * (sqrt(2*nu)*abs(s-t)/l)^nu * besselk(nu, sqrt(2*nu)*abs(s-t)/l)",
        {"nu": "3/2", "l": "1"},
        "nu > 0, l > 0",
    ),
    "matern32": Entry(
        "Matérn, smoothness 3/2", "(1 + sqrt(3)*abs(s-t)/l)*exp(-sqrt(3)*abs(s-t)/l)", *_LENGTH
    ),
    "matern52": Entry(
        "Matérn, smoothness 5/2",
        "(1 + sqrt(5)*abs(s-t)/l + 5*(s-t)^2/(3*l^2))*exp(-sqrt(5)*abs(s-t)/l)",
        *_LENGTH,
    ),
    "nugget": Entry("White noise: variance 1 at each time", "Piecewise((1, s - t == 0), (0, True))"),
    "triangle": Entry("Triangle, on intervals of length up to 2", "1 - abs(s-t)"),
    "tent": Entry("Tent of half-width w", "max(0, 1 - abs(s-t)/w)", {"w": "7/10"}, "w > 0"),
    "gaussian": Entry("Squared exponential", "exp(-(s-t)^2/l^2)", *_LENGTH),
    "modulated_gaussian": Entry("Squared exponential with growing variance", "10*s*t*exp(-10*(s-t)^2)"),
    "cosine": Entry("Random sinusoid", "cos(w*(s-t))", {"w": "1"}, "w > 0"),
    "szego": Entry("Szegő kernel, for |s|, |t| < r", "1/(1 - s*t/r^2)", {"r": "2"}, "r > 0"),
    "quadratic": Entry("Rank two: t and t²", "s*t + s^2*t^2"),
    "legendre": Entry("Rank four: shifted Legendre polynomials with variances 1, 1/2, 1/4, 1/8", _LEGENDRE),
}


def named_formula(name: str, by_position: list[sympy.Expr], by_name: dict[str, sympy.Expr]) -> sympy.Expr:
    """The formula of a catalogue entry, with values for some of its parameters and defaults for the others."""
    entry = CATALOGUE[name]
    names = list(entry.defaults)
    given = dict(zip(names, by_position, strict=False))
    for typed, value in by_name.items():
        given[resolved(typed, names) or typed] = value
    if len(given) < len(by_position) + len(by_name) or not given.keys() <= set(names):
        raise InputError(
            f"{name} takes {'only ' + ', '.join(names) + ', once each' if names else 'no parameters'}"
        )
    if any(value.has(s, t, LAG) for value in given.values()):
        raise InputError(
            f"the parameters of {name} cannot depend on time: write {name} alone for {name}(s, t)"
        )
    values = {parameter: exact(default) for parameter, default in entry.defaults.items()} | given
    ranges = Assumptions.read(entry.assume)
    ranges.given({x: values[x.name] for x in ranges.symbols if values[x.name].is_number})
    reader = Reader(entry.formula, {"s": s, "t": t, **values})
    return reader.value(reader.tree)
