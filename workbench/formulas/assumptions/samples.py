"""Allowed values of parameters: generic ones, those on the boundary, and some from all over the range."""

import itertools
import random
from collections.abc import Iterable, Iterator

import sympy

from workbench.formulas.assumptions.bounds import Bound

Values = dict[sympy.Symbol, sympy.Expr]

# Formulas rarely treat sevenths specially, as they do halves, thirds and fifths. 7 is the fourth prime.
_FIRST_GENERIC_PRIME = 4
# Shares of a range, from its middle to near its ends. On a half-line they reach from 1/996 to 996.
_SPREAD = [
    sympy.Rational(*share)
    for share in (
        (3, 7),
        (6, 7),
        (1, 7),
        (9, 13),
        (4, 13),
        (30, 31),
        (1, 31),
        (100, 101),
        (1, 101),
        (996, 997),
        (1, 997),
    )
]


def at_shares(bounds: tuple[Bound, ...], shares: Iterable[sympy.Rational]) -> Values:
    """The values that lie these shares of the way along the ranges. Shares 0 and 1 are the ends."""
    values: Values = {}
    for bound, share in zip(bounds, shares, strict=True):
        low, high = (None if end is None else end.xreplace(values) for end in (bound.low, bound.high))
        if low is not None and high is not None:
            values[bound.symbol] = low + share * (high - low)
        elif low is not None:
            values[bound.symbol] = low + share / (1 - share)
        elif high is not None:
            values[bound.symbol] = high - (1 - share) / share
        else:
            values[bound.symbol] = 1 / share - 1 / (1 - share)
    return values


def central(bounds: tuple[Bound, ...], seed: int, denominator: int | None) -> Values:
    """Values well inside the ranges, and within 2 of the only end of a half-line.

    Without a denominator each symbol has its own prime, so that no simple relation holds between them.
    """
    draws = random.Random(seed)
    values: Values = {}
    for index, bound in enumerate(bounds):
        steps = denominator or int(sympy.prime(_FIRST_GENERIC_PRIME + seed + index))
        share = sympy.Rational(draws.randint(steps // 4 + 1, steps * 2 // 3), steps)
        low, high = (None if end is None else end.xreplace(values) for end in (bound.low, bound.high))
        if low is not None and high is not None:
            values[bound.symbol] = low + share * (high - low)
        else:
            values[bound.symbol] = 2 * share + (low or 0) if high is None else high - 2 * share
    return values


def on_boundary(bounds: tuple[Bound, ...]) -> Iterator[Values]:
    """Values with one symbol at an end that it attains, then with two, and so on to the corners."""
    ends = {
        index: [sympy.Integer(share) for share, attained in enumerate((x.has_low, x.has_high)) if attained]
        for index, x in enumerate(bounds)
        if x.has_low or x.has_high
    }
    for count in range(1, len(ends) + 1):
        for chosen in itertools.combinations(ends, count):
            for shares in itertools.product(*(ends[index] for index in chosen)):
                at_end = dict(zip(chosen, shares, strict=True))
                yield at_shares(bounds, (at_end.get(index, _SPREAD[0]) for index in range(len(bounds))))


def spread(bounds: tuple[Bound, ...]) -> Iterator[Values]:
    """Values from the middles of the ranges to near their ends, in rounds of Latin hypercube sampling."""
    draws = random.Random(0)
    columns = [_SPREAD, *(draws.sample(_SPREAD, len(_SPREAD)) for _ in bounds[1:])]
    for _ in range(len(bounds) ** 2):
        yield from (at_shares(bounds, shares) for shares in zip(*columns, strict=True))
        columns = [draws.sample(_SPREAD, len(_SPREAD)) for _ in bounds]
