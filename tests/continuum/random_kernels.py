"""Random kernels, each made twice: as text for the workbench, and as a plain mpmath function for the oracle."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction as F

import mpmath
from mpmath import cos, exp, log, sqrt

STEP = F(1, 20)


@dataclass(frozen=True)
class Twin:
    """`text` has S and T in place of the times. It is a covariance on [low, low + 1], for the parameters' `values`."""

    text: str
    plain: Callable
    assume: tuple = ()
    values: dict = field(default_factory=dict)
    low: F = F(0)

    def at(self, first, second):
        return self.text.replace("S", f"({first})").replace("T", f"({second})")

    @property
    def formula(self):
        return self.at("s", "t")


def number(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


def spelt(draws, template):
    """MIN and LAG are written in one of several equivalent ways."""
    smaller = ["min(S,T)", "((S+T-abs(S-T))/2)", "(S+T-max(S,T))", "Piecewise((S, S < T), (T, S >= T))"]
    lag = ["abs(S-T)", "(max(S,T)-min(S,T))", "sqrt((S-T)^2)", "max(S-T, T-S)"]
    return template.replace("MIN", draws.choice(smaller)).replace("LAG", draws.choice(lag))


def integrated(s, t):
    return min(s, t) ** 2 * (3 * max(s, t) - min(s, t)) / 6


def anderson_darling(s, t):
    s, t = (s + 1) / 3, (t + 1) / 3
    return (min(s, t) - s * t) / sqrt(s * (1 - s) * t * (1 - t))


KINKED = [
    ("MIN", min),
    ("MIN - S*T/2", lambda s, t: min(s, t) - s * t / 2),
    ("exp(-2*LAG)", lambda s, t: exp(-2 * abs(s - t))),
    ("1 - LAG", lambda s, t: 1 - abs(s - t)),
    ("(1 + LAG)*exp(-LAG)", lambda s, t: (1 + abs(s - t)) * exp(-abs(s - t))),
    ("MIN^2*(3*max(S,T) - MIN)/6", integrated),
    ("1/(1 + LAG)", lambda s, t: 1 / (1 + abs(s - t))),
    ("(3*MIN + 3 - (S+1)*(T+1))/sqrt((S+1)*(2-S)*(T+1)*(2-T))", anderson_darling),
]
# Functions f, for f(s) f(t), written as the root or power of a product whose factors may both be negative.
FEATURES = [
    ("1", lambda s, t: 1),
    ("S^2*T^2", lambda s, t: (s * t) ** 2),
    ("exp(S+T)/4", lambda s, t: exp(s + t) / 4),
    ("sqrt((2-S)*(2-T))", lambda s, t: sqrt((2 - s) * (2 - t))),
    ("sqrt((S-2)*(T-2))", lambda s, t: sqrt((2 - s) * (2 - t))),
    ("sqrt(S*T - 3*S - 3*T + 9)", lambda s, t: sqrt((3 - s) * (3 - t))),
    ("((S-2)*(T-2))^(3/2)", lambda s, t: ((2 - s) * (2 - t)) ** mpmath.mpf(1.5)),
    ("((S-3)*(T-3))^(-1/3)", lambda s, t: 1 / mpmath.cbrt((3 - s) * (3 - t))),
    ("sqrt((S-1/2)^2*(T-1/2)^2)", lambda s, t: abs((s - 0.5) * (t - 0.5))),
    ("log(3-S)*log(3-T)", lambda s, t: log(3 - s) * log(3 - t)),
]
FINITE_RANK = [*FEATURES, ("cos(S-T)", lambda s, t: cos(s - t))]


def base(draws):
    kind = draws.random()
    if kind < 0.2:
        # The width is a symbol. Its value is often one at which cuts meet or change their order.
        width = draws.randint(8, 16) * STEP
        tent = spelt(draws, "max(0, 1 - LAG/w)")
        return Twin(
            tent, lambda s, t: max(0, 1 - abs(s - t) / number(width)), ("7/20 < w < 17/20",), {"w": width}
        )
    text, plain = draws.choice(FINITE_RANK if kind < 0.35 else KINKED)
    return Twin(spelt(draws, text), plain)


def plus(draws, twin):
    text, other = draws.choice(FINITE_RANK + KINKED[:1])
    plain = twin.plain
    return replace(
        twin, text=f"{twin.text} + {spelt(draws, text)}", plain=lambda s, t: plain(s, t) + other(s, t)
    )


def rescaled(draws, twin):
    text, other = draws.choice(FEATURES[1:])
    plain = twin.plain
    return replace(twin, text=f"({twin.text})*{text}", plain=lambda s, t: plain(s, t) * other(s, t))


def vanishing_somewhere(draws, twin):
    """The process times t - c, plus a level. The symbol c may lie in the overlap, or outside the domain."""
    zero, plain = F(draws.randint(-4, 24), 20), twin.plain

    def changed(s, t):
        return (s - number(zero)) * (t - number(zero)) * plain(s, t) + 1

    return Twin(f"(S - c)*(T - c)*({twin.text}) + 1", changed, ("-1 < c < 4",), {"c": zero})


def on_a_clock(draws, twin):
    """The times from `low` to `low` + 1 run over [0, 1], forwards or backwards; they are often negative."""
    low, plain = F(draws.choice([-3, -1, 0, 2])), twin.plain
    clocks = [(f"X - ({low})", lambda x: x - int(low)), (f"{low + 1} - X", lambda x: int(low) + 1 - x)]
    if not twin.values:
        clocks.append((f"(X - ({low}))^2", lambda x: (x - int(low)) ** 2))
    text, clock = draws.choice(clocks)
    moved = twin.at(*(text.replace("X", time) for time in "\1\2")).replace("\1", "S").replace("\2", "T")
    return replace(twin, text=moved, plain=lambda s, t: plain(clock(s), clock(t)), low=low)


def kernel(draws):
    twin = base(draws)
    if not twin.values and draws.random() < 0.15:
        return vanishing_somewhere(draws, twin)
    for change in draws.sample([plus, rescaled], draws.randint(0, 1 if twin.values else 2)):
        twin = change(draws, twin)
    return on_a_clock(draws, twin) if draws.random() < 0.5 else twin


def cover(draws, twin):
    """Two or three intervals as text and as numbers, and the twin with any symbolic end among its parameters.

    A reach of 0 is a one-point overlap, -1 a gap, and a long one meets the next overlap.
    """
    starts = sorted(draws.sample(range(3, 15), draws.choice([1, 1, 2]) if not twin.values else 1))
    reach = draws.choice([2, 4, 4, 1, 0, -1])
    ends = zip([0, *starts], [*(start + reach for start in starts), 20], strict=True)
    intervals = [(twin.low + a * STEP, twin.low + b * STEP) for a, b in ends]
    written = [[str(end) for end in interval] for interval in intervals]
    if len(starts) == 1 and reach > 1 and not twin.values and draws.random() < 0.4:
        written[0][1] = "b"
        allowed = f"{intervals[1][0]} < b < {intervals[1][1]}"
        twin = replace(twin, assume=(allowed,), values={"b": intervals[0][1]})
    return ", ".join(":".join(pair) for pair in written), intervals, twin
