"""Basic covariances that a formula may be a multiple of, with clocks guessed from the formula's own parts."""

from collections.abc import Iterator

import sympy

from workbench.continuum.piecewise.cells import Sample
from workbench.continuum.proofs import Json, text
from workbench.domains.covers import Span
from workbench.formulas.branches import has_branches, substitute
from workbench.formulas.vocabulary import s, t

_MATERN_ORDERS, _INTEGRALS = range(6), range(4)


def shapes(
    formula: sympy.Expr, samples: list[Sample], span: Span, lags: tuple[sympy.Expr, ...], whole: sympy.Expr
) -> Iterator[tuple[sympy.Expr, Json]]:
    """Formulas for s ≤ t, each with the rule that builds it. `whole` is the kernel as it was written."""
    for node in dict.fromkeys(sympy.preorder_traversal(formula)):
        if isinstance(node, sympy.exp | sympy.cos | sympy.sinc | sympy.Pow):
            yield from _stationary(node, node.args[0], samples, span)
        elif isinstance(node, sympy.Add) and samples[0](level := node.as_independent(s, t)[0]) > 0:
            yield from _stationary(node, node / level - 1, samples, span)
    yield abs(s) + abs(t) + s - t, {"rule": "fractional", "power": "1", "clock": "s"}
    clocks = [x for node in whole.atoms(sympy.Min) for x in node.args if x.has(s) and not x.has(t)]
    for clock in dict.fromkeys([s, s - span.low, *clocks]):
        for terms in ([(1, clock)], *([(1, clock), (-1, clock - lag)] for lag in lags)):
            described = [{"weight": str(weight), "clock": text(f)} for weight, f in terms]
            for order in _INTEGRALS:
                shape = sympy.Add(
                    *(
                        c * d * _integrated(f, substitute(g, {s: t}), order)
                        for c, f in terms
                        for d, g in terms
                    )
                )
                yield shape, {"rule": "brownian", "integrals": order, "terms": described}


def _stationary(
    node: sympy.Expr, difference: sympy.Expr, samples: list[Sample], span: Span
) -> Iterator[tuple[sympy.Expr, Json]]:
    """If the difference is f(t) - f(s), the shapes in |f(t) - f(s)| that the node suggests."""
    if not (difference.has(s) and difference.has(t)) or has_branches(difference):
        return
    distance = -difference if samples[0](difference) < 0 else difference
    clock = -sympy.expand(distance, power_exp=False).as_independent(t, as_Add=True)[0]
    if not all(x.is_zero(clock.xreplace({s: t}) - clock - distance) for x in samples[:3]):
        return
    step = {"clock": text(clock)}
    if isinstance(node, sympy.exp):
        yield from (
            (_matern(distance, order), {"rule": "matern", "order": order, **step}) for order in _MATERN_ORDERS
        )
    elif isinstance(node, sympy.Pow):
        for f in (clock, clock - clock.xreplace({s: span.low})):
            lengths = [sympy.Abs(x, evaluate=False) ** node.exp for x in (f, f.xreplace({s: t}))]
            yield (
                sympy.Add(*lengths) - distance**node.exp,
                {"rule": "fractional", "power": text(node.exp), "clock": text(f)},
            )
    elif isinstance(node, sympy.Add):
        yield 1 - distance, {"rule": "triangle", **step}
        yield sympy.Max(0, 1 - distance, evaluate=False), {"rule": "tent", **step}
    else:
        yield node, {"rule": "cosine" if isinstance(node, sympy.cos) else "sinc", **step}


def _matern(distance: sympy.Expr, order: int) -> sympy.Expr:
    weights = (sympy.ff(2 * order - k, order) * 2**k / sympy.factorial(k) for k in range(order + 1))
    return sympy.exp(-distance) * sympy.Add(*(weight * distance**k for k, weight in enumerate(weights)))


def _integrated(x: sympy.Expr, y: sympy.Expr, order: int) -> sympy.Expr:
    x, y = (sympy.Max(0, end, evaluate=False) for end in (x, y))
    low, high = sympy.Min(x, y, evaluate=False), sympy.Max(x, y, evaluate=False)
    return sympy.Add(
        *(
            (high - low) ** (order - k) * low ** (order + k + 1) * sympy.binomial(order, k) / (order + k + 1)
            for k in range(order + 1)
        )
    )
