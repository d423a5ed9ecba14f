"""Shapes in the difference of a clock's readings: waves, Bessel functions, and Brownian motion's relatives."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import (
    as_squared_difference,
    at,
    clock_of,
    constant_and_rest,
    joint_parts,
    squared,
)
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import combination, product_of, rank_one, step
from workbench.formulas.algebra import tidy
from workbench.formulas.branches import choose, has_branches
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import s, t

_INTEGRALS = range(4)


class Shape(NamedTuple):
    """A formula, and the search for a step that builds it. That is put off until the shape is seen to fit."""

    formula: sympy.Expr
    step: Callable[[], Json | None]


def known_shape(formula: sympy.Expr, rule: str, **fields: Any) -> Shape:
    return Shape(formula, lambda: step(rule, **fields))


def classical_shapes(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    """The shapes that hold the node. The rest of the formula may suggest their constants."""
    for family in (_waves, _bessel_functions, _hyperbolic, _gamma, _tent, _riemann_liouville, _fractional):
        yield from family(prover, node, formula)


def _waves(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if isinstance(node, sympy.exp):
        concentration, wave = constant_and_rest(node.args[0])
        if (
            isinstance(wave, sympy.cos)
            and formula.has(sympy.besseli)
            and (clock := clock_of(wave.args[0])) is not None
        ):
            yield known_shape(
                node - sympy.besseli(0, concentration), "von_mises", clock=clock, concentration=concentration
            )
    if not isinstance(node, sympy.cos | sympy.sinc) or (clock := clock_of(node.args[0])) is None:
        return
    yield known_shape(node, "cosine" if isinstance(node, sympy.cos) else "sinc", clock=clock)
    for wider in joint_parts(formula) if isinstance(node, sympy.sinc) else ():
        if (
            isinstance(wider, sympy.sinc)
            and wider != node
            and not (ratio := tidy(wider.args[0] / node.args[0])).has(s, t)
        ):
            # The band of frequencies between those of the two.
            centre, width = (ratio + 1) / 2, (ratio - 1) / 2
            band = [
                rank_one(2 * width),
                step("cosine", clock=centre * clock),
                step("sinc", clock=width * clock),
            ]
            yield known_shape(ratio * wider - node, "product", of=band)


def _hyperbolic(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if not node.is_Pow or node.exp.has(s, t):
        return
    level, rest = node.base.as_independent(s, t, as_Add=True)
    weight, wave = constant_and_rest(rest)
    if not isinstance(wave, sympy.cosh | sympy.sinh) or (clock := clock_of(wave.args[0])) is None:
        return
    if isinstance(wave, sympy.cosh):
        fields = {"clock": clock, "shift": level / weight, "power": -node.exp}
        yield known_shape(node / weight**node.exp, "hyperbolic_secant", **fields)
    elif level == 0:
        shape = 2 * sympy.cosh(node.exp * wave.args[0]) - 2**node.exp * node
        yield known_shape(shape, "lamperti", clock=clock, power=node.exp)


def _gamma(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if isinstance(node, sympy.gamma):
        yield known_shape(node, "gamma", clock=at(node.args[0], s, s) / 2)


def _tent(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if isinstance(node, sympy.Max) and 0 in node.args and len(node.args) == 2:
        (height,) = set(node.args) - {0}
        level = tidy(at(height, s, s))
        if not level.has(s) and (clock := clock_of(1 - height / level)) is not None:
            yield known_shape(node / level, "tent", clock=clock)


def _riemann_liouville(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if isinstance(node, sympy.hyper) and node.args[2] == s / t and len(node.bq) == 1:
        power = node.bq[0] - 2
        yield known_shape(s ** (power + 1) * t**power * node, "riemann_liouville", power=power)


def averaging_pairs(prover: Prover, upper: Any, lower: Any) -> Iterator[list[tuple[sympy.Expr, sympy.Expr]]]:
    """The ways to pair off the shorter list of parameters with the longer one, so that b ≥ a in each pair."""
    count = min(len(upper), len(lower))
    for chosen in itertools.product(
        itertools.combinations(upper, count), itertools.permutations(lower, count)
    ):
        pairs = list(zip(*chosen, strict=True))
        if all(prover.trial.sign(b - a) != -1 for a, b in pairs):
            yield pairs


def _bessel_functions(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    if (found := as_hypergeometric(node)) is None:
        return
    series, upper, lower, z = found
    distance = as_squared_difference(-z) or as_squared_difference(sympy.factor(-z))
    if len(lower) == len(upper) + 1 and distance:
        for pairs in averaging_pairs(prover, upper, lower):
            fields = {"upper": upper, "lower": lower, "pairs": pairs}
            yield known_shape(series, "bessel", weight=distance[0], clock=distance[1], **fields)
    weight, square = constant_and_rest(z)
    if not upper and len(lower) == 1 and square.is_Pow and square.exp == 2:
        yield known_shape(
            series, "modified_bessel", order=lower[0] - 1, weight=weight, clock=at(square.base, s, s) / 2
        )


def as_hypergeometric(node: sympy.Expr) -> tuple[sympy.Expr, Any, Any, sympy.Expr] | None:
    """A multiple of the node that is pFq(upper; lower; z), with those three."""
    if isinstance(node, sympy.besselj | sympy.besseli):
        order, x = node.args
        z = squared(x) / (4 if isinstance(node, sympy.besseli) else -4)
        return node * sympy.factorial(order) * (2 / x) ** order, (), (order + 1,), z
    return (node, *node.args) if isinstance(node, sympy.hyper) else None


def _fractional(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    """Fractional Brownian motion from some origin, pinned at the end, and its increments."""
    if not node.is_Pow or (power := node.exp).has(s, t) or (clock := clock_of(node.base)) is None:
        return
    start, end = (at(clock, x, x) for x in prover.span)
    elapsed = clock - start
    processes = [[(1, clock)], [(1, elapsed)], [(1, elapsed), (-elapsed / (end - start), end - start)]]
    for other in sorted(formula.atoms(sympy.Pow), key=sympy.default_sort_key):
        origin, lag = other.base - clock, other.base - at(clock, t, t) + clock
        if other.exp == power and not origin.has(s, t) and origin != 0:
            processes.append([(1, other.base)])
        if other.exp == power and not lag.has(s, t) and lag != 0:
            processes.append([(1, clock + lag), (-1, clock)])

    def size(x: sympy.Expr) -> sympy.Expr:
        return sympy.S.Zero if x == 0 else sympy.Abs(x, evaluate=False) ** power

    for terms in processes:
        later = [(at(sympy.S(c), t, t), at(f, t, t)) for c, f in terms]
        shape = sympy.Add(*(c * d * (size(f) + size(g) - size(g - f)) for c, f in terms for d, g in later))
        yield known_shape(prover.above_diagonal(shape), "fractional", power=power, terms=combination(*terms))


def brownian(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Integrals of Brownian motion, over all the past or over a window, where the formula still has branches."""
    if not has_branches(formula):
        return
    extremes = sorted(formula.atoms(sympy.Min, sympy.Max), key=sympy.default_sort_key)
    clocks = [x for node in extremes for x in node.args if x.has(s) and not x.has(t)]
    processes = [[(1, clock)] for clock in dict.fromkeys([s, *clocks])]
    processes += [[(1, s), (-1, clock)] for clock in dict.fromkeys(clocks) if not (s - clock).has(s)]
    x, y = prover.trial.times[-2:]
    late = {**prover.trial.parameters, s: x, t: y}
    for terms, order in itertools.product(processes, _INTEGRALS):
        shape = sympy.Add(*(c * d * _integral(f, at(g, t, t), order) for c, f in terms for d, g in terms))
        weight = enclose(formula / shape, late)
        residuals = zip(prover.trial.values(formula), prover.trial.values(shape), strict=True)
        if weight > 0 and all(value.overlaps(weight * other) for value, other in residuals):
            exact = tidy(choose(formula / shape, lambda gate: 1 if enclose(gate, late) > 0 else -1))
            yield product_of(rank_one(exact), step("brownian", integrals=order, terms=combination(*terms)))


def _integral(x: sympy.Expr, y: sympy.Expr, n: int) -> sympy.Expr:
    """The integral over r > 0 of (x - r)₊ⁿ (y - r)₊ⁿ."""
    x, y = (sympy.Max(0, end, evaluate=False) for end in (x, y))
    low, high = sympy.Min(x, y, evaluate=False), sympy.Max(x, y, evaluate=False)
    return sympy.Add(
        *(
            (high - low) ** (n - k) * low ** (n + k + 1) * sympy.binomial(n, k) / (n + k + 1)
            for k in range(n + 1)
        )
    )
