"""Shapes that are a function of a simpler kernel: of a variogram (Schoenberg, Paciorek) or of a covariance."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import as_squared_difference, at, is_joint, joint_parts, squared
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import step
from workbench.continuum.validity.strategies.classical import Shape, as_hypergeometric, averaging_pairs
from workbench.formulas.algebra import tidy
from workbench.formulas.vocabulary import s, t

_MATERN_ORDERS = range(4)  # smoothness 1/2 to 7/2
_TERMS_LEFT_OUT = range(5)


class _Monotone(NamedTuple):
    """`formula` is a completely monotone `function` of x. The `argument` is x, or √x if `of_root`."""

    formula: sympy.Expr
    function: str
    argument: sympy.Expr
    fields: dict[str, Any]
    of_root: bool = False

    @property
    def x(self) -> sympy.Expr:
        return squared(self.argument) if self.of_root else self.argument


def composed_shapes(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    """The shapes in which the node is a function of a simpler kernel, which is then searched for in turn."""

    def built_on(inner: sympy.Expr, rule: str, is_variogram: bool = False, **fields: Any) -> Json | None:
        found = prover.variogram(inner) if is_variogram else prover.covariance(inner)
        return found and step(rule, of=found, **fields)

    for form in _completely_monotone(prover, node, formula):
        fields = {"function": form.function, "argument": form.argument, **form.fields}
        if prover.trial.may_be_variogram(form.x):
            yield Shape(form.formula, functools.partial(built_on, form.x, "mixture", True, **fields))
        if scaled := _as_scaled_distance(form.x):
            search = functools.partial(built_on, scaled["scale"], "paciorek", True, **fields, **scaled)
            yield Shape(form.formula / sympy.sqrt(scaled["scale"]), search)
    for series, x, fields in _power_series(node):
        if not prover.trial.may_be_covariance(x):
            continue
        for count in _TERMS_LEFT_OUT if formula.has(sympy.Add) and "upper" not in fields else range(1):
            search = functools.partial(built_on, x, "series", argument=x, without=count, **fields)
            yield Shape(series - _first_terms(fields["function"], x, count), search)
    yield from _differences(prover, node, formula)
    if node.is_Pow and prover.trial.sign(node.exp) == -1 and not node.exp.has(s, t):
        # B(s, a) B(a, t) - B(a, a) B(s, t) is a covariance exactly if 1/B is a complete Pick kernel.
        start = prover.span.low
        scale, level = at(node.base, start, s), at(node.base, start, start)
        fields = {"scale": scale, "weight": 1 / level, "argument": node.base, "power": -node.exp}
        yield Shape(
            node,
            functools.partial(built_on, scale * at(scale, t, t) - level * node.base, "binomial", **fields),
        )


def _completely_monotone(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[_Monotone]:
    x = node.args[-1]
    if isinstance(node, sympy.exp):
        yield _Monotone(node, "exponential", -x, {})
        has_root = any(not part.exp.is_Integer for part in x.atoms(sympy.Pow) if is_joint(part)) or x.has(
            sympy.Abs
        )
        for n in _MATERN_ORDERS if has_root else ():
            weights = (sympy.ff(2 * n - k, n) * 2**k / sympy.factorial(k) for k in range(n + 1))
            polynomial = sympy.Add(*(weight * (-x) ** k for k, weight in enumerate(weights)))
            yield _Monotone(node * polynomial, "half_integer_matern", -x, {"order": n}, of_root=True)
    elif node.is_Pow and not x.has(s, t) and prover.trial.sign(x) == -1:
        yield from _inverse_powers(prover, node)
    elif isinstance(node, sympy.besselk):
        for order in dict.fromkeys([node.args[0], -node.args[0]]):
            yield _Monotone(x**order * node, "matern", x, {"order": order}, of_root=True)
    elif isinstance(node, sympy.erfc | sympy.erf):
        tail = node if isinstance(node, sympy.erfc) else 1 - node
        yield _Monotone(tail, "erfc", x, {}, of_root=True)
        yield _Monotone(sympy.exp(squared(x)) * tail, "scaled_erfc", x, {})
    elif isinstance(node, sympy.expint):
        yield _Monotone(node, "exponential_integral", x, {"order": node.args[0]})
    elif isinstance(node, sympy.hyper) and len(node.ap) >= len(node.bq):
        for pairs in averaging_pairs(prover, *node.args[:2]):
            yield _Monotone(
                node, "hypergeometric", -x, {"upper": node.args[0], "lower": node.args[1], "pairs": pairs}
            )
    elif isinstance(node, sympy.gamma):
        for other in joint_parts(formula):
            if (
                isinstance(other, sympy.gamma)
                and other != node
                and not (shift := other.args[0] - x).has(s, t)
            ):
                yield _Monotone(node / other, "gamma_ratio", x, {"shift": shift})


def _inverse_powers(prover: Prover, node: sympy.Pow) -> Iterator[_Monotone]:
    sign, power = prover.trial.sign(node.base), -node.exp
    if not sign:
        return
    base, formula = sign * node.base, node * sympy.S(sign) ** power
    if isinstance(base, sympy.hyper) and not base.ap and len(base.bq) == 1:
        yield _Monotone(formula, "inverse_bessel", base.args[2], {"lower": base.bq[0], "power": power})
    yield _Monotone(formula, "inverse_power", base, {"power": power})
    for distance in filter(as_squared_difference, sympy.Add.make_args(base)):
        if is_joint(scale := base - distance):
            yield _Monotone(formula * scale**power, "inverse_power", 1 + distance / scale, {"power": power})
    level, rest = base.as_independent(s, t, as_Add=True)
    if prover.trial.sign(level) == 1 and prover.trial.sign(power - 1) != 1:
        yield _Monotone(1 - rest**power * formula, "dagum", rest / level, {"power": power})


def _as_scaled_distance(x: sympy.Expr) -> dict[str, sympy.Expr] | None:
    """The parts of x = shift + weight (f(t) - f(s))²/scale, where the scale holds both times."""
    shift, rest = x.as_independent(s, t, as_Add=True)
    for factor in sympy.Mul.make_args(rest):
        is_divisor = factor.is_Pow and factor.exp == -1 and is_joint(factor)
        if is_divisor and (distance := as_squared_difference(rest / factor)):
            return {"shift": shift, "weight": distance[0], "clock": distance[1], "scale": factor.base}
    return None


_SERIES = {
    "exp": sympy.exp,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "erfi": sympy.erfi,
    "tan": sympy.tan,
    "sec": lambda x: 1 / sympy.cos(x),
    "log": lambda x: -sympy.log(1 - x),
    "atanh": lambda x: (sympy.log(1 + x) - sympy.log(1 - x)) / 2,
    "asin": sympy.asin,
    "arc_cosine_1": lambda x: sympy.sqrt(1 - x**2) + x * sympy.asin(x),
    "arc_cosine_2": lambda x: 3 * x * sympy.sqrt(1 - x**2) + (1 + 2 * x**2) * sympy.asin(x),
}


def _power_series(node: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr, dict[str, Any]]]:
    """Series with non-negative coefficients that hold the node: the formula, its variable and its description."""
    x = node.args[-1]
    if hypergeometric := as_hypergeometric(node):
        series, upper, lower, z = hypergeometric
        yield series, z, {"function": "hypergeometric", "upper": upper, "lower": lower}
    elif node.is_Pow and isinstance(node.base, sympy.cos) and x == -1:
        yield node, node.base.args[0], {"function": "sec"}
    elif isinstance(node, sympy.log):
        level = x.as_independent(s, t, as_Add=True)[0]
        for name, variable in (("log", 1 - x / level), ("atanh", x / level - 1)) if level != 0 else ():
            yield _SERIES[name](variable), variable, {"function": name}
    elif (name := type(node).__name__) in _SERIES:
        for function in (name, "arc_cosine_1", "arc_cosine_2") if name == "asin" else (name,):
            margin = {"margin": tidy(1 - at(x, s, s))} if name == "asin" else {}
            yield _SERIES[function](x), x, {"function": function, **margin}


def _first_terms(function: str, x: sympy.Expr, count: int) -> sympy.Expr:
    return sympy.Add(*(_coefficient(function, k) * x**k for k in range(count)))


@functools.cache
def _coefficient(function: str, k: int) -> sympy.Expr:
    return _SERIES[function](s).diff(s, k).xreplace({s: 0}) / sympy.factorial(k)


def _differences(prover: Prover, node: sympy.Expr, formula: sympy.Expr) -> Iterator[Shape]:
    """g(larger) - g(smaller), where the node is g(smaller) and the other is in the formula too, or constant."""
    if not (node.is_Pow or isinstance(node, sympy.exp | sympy.log)) or (node.is_Pow and node.exp.has(s, t)):
        return
    others = [other for other in joint_parts(formula) if type(other) is type(node) and other != node]
    if (level := node.args[0].as_independent(s, t, as_Add=True)[0]) != 0:
        others.append(node.func(level, *node.args[1:], evaluate=False))
    for other in others:
        larger, smaller, fields = other.args[0], node.args[0], {"function": "log"}
        shape = other.doit(deep=False) - node
        if isinstance(node, sympy.exp):
            larger, smaller, shape, fields = -larger, -smaller, -shape, {"function": "exponential"}
        elif node.is_Pow and (sign := prover.trial.sign(other.exp)):
            smaller, shape = smaller ** tidy(node.exp / other.exp), sign * shape
            fields = {"function": "power" if sign > 0 else "inverse_power", "power": sign * other.exp}
        yield Shape(shape, functools.partial(_difference, prover, larger, smaller, fields))


def _difference(
    prover: Prover, larger: sympy.Expr, smaller: sympy.Expr, fields: dict[str, Any]
) -> Json | None:
    covariance = prover.covariance(larger - smaller)
    variogram = covariance and prover.variogram(larger)
    return variogram and step(
        "difference", larger=larger, smaller=smaller, variogram=variogram, of=covariance, **fields
    )
